"""The real commands and models under a system-call trace: no network, and no plain text on disk."""

import os
import re
import sys
import zipfile
from email.message import EmailMessage
from functools import partial
from pathlib import Path
from typing import get_args

import pytest
from PIL import Image, ImageDraw, ImageFont

from keepsake.models import Models
from keepsake.records import Role
from tests.conftest import TEST_CHAT_MODEL
from tests.privacy.tracing import Trace, can_isolate, can_trace, traced
from tests.sources.test_pdf import make_pdf, printed
from tests.sources.test_recordings import RED, recorded
from tests.sources.test_word import make_docx, paragraph

pytestmark = pytest.mark.skipif(
    not can_trace(), reason="needs strace, and permission to trace a child process"
)

CANARY = "Quillowby"
QUIET = re.compile("OFFLINE|TELEMETRY|DO_NOT_TRACK")
# The C library asks this cache who the user is. A name lookup would go on to /etc/hosts.
NAME_CACHE = "/var/run/nscd/socket"
# Short commands never fill a locked vault's index. This is what the window does.
INDEX = """
from keepsake import Vault
with Vault() as vault:
    vault.keep_index()
    vault.index()
"""


def write_life(folder):
    """The canary in each kind of file that a library has to unpack or decode."""
    folder.mkdir()
    sign = Image.new("RGB", (480, 120), "ivory")
    ImageDraw.Draw(sign).text((30, 40), f"{CANARY} Bakery", "black", ImageFont.load_default(36))
    sign.save(folder / "sign.png")
    (folder / "note.md").write_text(f"I live in {CANARY}. The spare key is under the blue pot.")
    (folder / "clip.mp4").write_bytes(recorded([RED], [0], tags={"title": f"{CANARY} fair"}))
    (folder / "damaged.pdf").write_text(f"%PDF-1.4 {CANARY}")
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "ana@example.com", "The lease"
    mail.set_content(f"Here is the {CANARY} lease.")
    for name, content in {
        "lease.pdf": make_pdf(printed(f"Lease of {CANARY} cottage")),
        "keys.docx": make_docx(paragraph(f"Keys of {CANARY} cottage")),
    }.items():
        mail.add_attachment(content, "application", "octet-stream", filename=name)
    with zipfile.ZipFile(folder / "mail.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("lease.eml", bytes(mail))
    return folder


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("silence")


@pytest.fixture(scope="module")
def python(home):
    """Runs Python under the trace, with the models downloaded beforehand."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KEEPSAKE_CHAT_MODEL", TEST_CHAT_MODEL)
        patch.setenv("KEEPSAKE_VAULT", str(home / "vault"))
        patch.setenv("KEEPSAKE_PASSPHRASE", "correct horse battery staple")
        patch.setenv("PYTHONDONTWRITEBYTECODE", "1")
        # Whoever runs the tests may have silenced the libraries. Keepsake must do so itself.
        environment = {name: value for name, value in os.environ.items() if not QUIET.search(name)}
        models = Models()
        for role in set(get_args(Role)) - {"captions", "speech"}:
            models.download(role)
        models.close()

    def run(*arguments, **options):
        command = [sys.executable, *arguments]
        return traced(command, home / "trace", env=environment, cwd=home, **options)

    return run


@pytest.fixture(scope="module")
def day(python, home):
    """The trace of a day's use of a locked vault."""
    keepsake = partial(python, "-m", "keepsake")
    (home / "out").mkdir()
    (home / "backups").mkdir()
    steps = [
        keepsake("import", write_life(home / "life"), "--defer", "speech,captions", status=1),
        keepsake("chat", input=f"Where is the spare key?\nI adopted a cat named {CANARY}.\n"),
        keepsake("upkeep"),
        python("-c", INDEX),
        keepsake("list", "--json"),
        keepsake("audit", "export", "out/audit.pdf"),
        keepsake("audit", "export", "out/audit.json"),
        keepsake("export", "out/all.jsonl"),
        keepsake("backup", "backups"),
        keepsake("erase", "--matching", "blue pot", "--yes"),
    ]
    return sum(steps, Trace([]))


@pytest.mark.real_model
def test_the_day_did_its_work(day):
    for text in (f"{CANARY} Bakery", f"Lease of {CANARY}", f"Keys of {CANARY}", f"{CANARY} fair"):
        assert text in day.output
    assert any("chroma_server" in program for program in day.programs())


@pytest.mark.real_model
def test_no_connection_or_lookup_is_even_attempted(day):
    assert day.attempts() == []
    assert day.local_peers() <= {NAME_CACHE}


@pytest.mark.real_model
def test_plain_text_is_written_only_where_the_person_asked_for_it(day, home):
    files = day.files_given(CANARY)
    assert files
    assert [path for path in files if not path.is_relative_to(home / "out")] == []


@pytest.mark.real_model
def test_nothing_else_is_opened_for_writing(day, home, real_models):
    """Bytes that reach a file through a memory map, or compressed, would hide from the canary."""
    own = [home / "vault", home / "out", home / "backups", real_models.folder]
    for path in day.opened_for_writing() - {Path(os.devnull)}:
        is_own = any(map(path.is_relative_to, own))
        is_semaphore = path.match("/dev/shm/sem.*")
        # Asked for the temporary folder, Python tries it with these four bytes.
        is_trial = [write.split('"')[1] for write in day.written_to(path)] == ["blat"]
        assert is_own or is_semaphore or is_trial, path


@pytest.mark.real_model
def test_chroma_is_as_silent_on_disk(day, python, home):
    trace = python("-m", "keepsake", "lock", "remove") + python("-c", INDEX)
    assert any(path.is_relative_to(home / "vault/index") for path in trace.opened_for_writing())
    assert trace.attempts() == []
    assert trace.files_given(CANARY), "unlocked, the same check must find the text in the vault"


def planted(tmp_path, code):
    """Run by a grandchild, as a library's helper process would be."""
    launch = "import subprocess, sys; subprocess.check_call([sys.executable, '-c', sys.argv[1]])"
    return traced([sys.executable, "-c", launch, code], tmp_path / "trace", cwd=tmp_path)


@pytest.mark.parametrize(
    ("kind", "send", "call"),
    [
        ("SOCK_STREAM", "ours.listen(); other.connect(ours.getsockname())", "connect("),
        ("SOCK_DGRAM", "other.sendto(b'hello', ours.getsockname())", "sendto("),
    ],
)
def test_a_planted_connection_is_noticed(tmp_path, kind, send, call):
    code = f"from socket import *; ours, other = socket(type={kind}), socket(type={kind})\n"
    trace = planted(tmp_path, f"{code}ours.bind(('127.0.0.1', 0)); {send}")
    assert any(each.startswith(call) and "127.0.0.1" in each for each in trace.attempts())


def test_a_planted_lookup_is_noticed(tmp_path):
    assert planted(tmp_path, "import socket; socket.getaddrinfo('localhost', 0)").attempts()
    assert planted(tmp_path, "import socket").attempts() == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_planted_temporary_file_is_noticed_although_it_has_no_name(tmp_path, encoding):
    code = "import tempfile\nwith tempfile.TemporaryFile(dir='.') as file:\n"
    trace = planted(
        tmp_path, f"{code} file.write(('.' * 99_999 + '{CANARY}').encode('{encoding}'))"
    )
    assert {path.parent for path in trace.files_given(CANARY)} == {tmp_path}
    assert any(path.is_relative_to(tmp_path) for path in trace.opened_for_writing())


@pytest.mark.skipif(not can_isolate(), reason="may not make a network namespace; traced without")
def test_loopback_is_the_only_interface(tmp_path):
    trace = planted(tmp_path, "import socket; print(*(name for _, name in socket.if_nameindex()))")
    assert trace.output.split() == ["lo"]
