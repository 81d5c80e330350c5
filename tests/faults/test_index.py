"""Chroma's index, damaged in its files or failing as it runs."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest
from click.testing import CliRunner

from keepsake import Job, Vault
from keepsake.api import core
from keepsake.cli import keepsake
from keepsake.recall import search
from keepsake.store import chroma, chroma_child
from keepsake.store.chroma import ChromaIndex
from tests.disk import holding
from tests.fakes import FakeModels

pytestmark = [
    pytest.mark.chroma,
    pytest.mark.skipif(os.name != "posix", reason="They send signals"),
]

WALRUS = "the walrus recipe"
# Past a thousand, Chroma writes its graph to files of its own.
TEXTS = [*(f"a{number} b{number} c{number}" for number in range(1100)), WALRUS]
HOLDER = """
import sys
from pathlib import Path
from keepsake import Vault
from tests.disk import holding
from tests.fakes import FakeModels
vault = Vault(models=FakeModels(Path(sys.argv[1])))
vault.keep_index()
vault.index()
print(vault._core.chroma._child.process.pid, flush=True)
for line in sys.stdin:
    print([hit.passage for hit in vault.search(line, 1)], flush=True)
"""


def opened(folder):
    return Vault(folder, models=FakeModels(folder.with_name("models")))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    (folder / "in.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in TEXTS))
    with opened(folder / "vault") as vault:
        vault.import_paths(folder / "in.jsonl")
    return folder / "vault"


@pytest.fixture
def vault(built, tmp_path, monkeypatch):
    monkeypatch.setattr(search, "_EXACT_UP_TO", 0)
    monkeypatch.setattr(core, "_KEEPER_SECONDS", 0.05)
    with opened(shutil.copytree(built, tmp_path / "vault")) as vault:
        yield vault


@pytest.fixture
def holder(vault, tmp_path, request):
    """Another process with the vault and its index open, as a window has."""
    with subprocess.Popen(
        [sys.executable, "-c", HOLDER, tmp_path / "models"],
        cwd=request.config.rootpath,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        process.chroma = psutil.Process(int(process.stdout.readline()))
        yield process
        process.kill()


def eventually(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("It never came about.")


def serves(vault, text=WALRUS, passage=None):
    query = vault.models.embedder().embed_query(text)
    with vault._database.read() as sql:
        found = vault._core.chroma.nearest(sql, query, 1)
    return found is not None and found.tolist() == [passage or len(TEXTS)]


def finds(vault):
    return vault.search("walrus recipe")[0].passage == WALRUS


def finding(vault, **options):
    return next(one for one in vault.doctor.examine(**options) if one.topic == "Vector index")


DAMAGE = {
    "truncated": lambda data: data[: len(data) // 2],
    "scrambled": lambda data: random.Random(0).randbytes(len(data)),
    "one bit": lambda data: data[:-1] + bytes([data[-1] ^ 1]),
    "missing": lambda data: None,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_to_any_file_is_noticed_before_chroma_reads_it(vault, damage):
    files = [p for p in (vault.folder / "index").rglob("*") if p.is_file() and p.stat().st_size]
    assert {"chroma.sqlite3", "data_level0.bin", "state.json"} < {file.name for file in files}
    for file in files:
        data = file.read_bytes()
        assert vault._core.chroma.condition() == "sound"
        file.unlink()
        if (damaged := DAMAGE[damage](data)) is not None:
            file.write_bytes(damaged)
        assert vault._core.chroma.condition() in ("damaged", "absent"), file.name
        file.write_bytes(data)


def test_the_doctor_rebuilds_a_damaged_one(vault):
    (file,) = (vault.folder / "index").rglob("data_level0.bin")
    file.write_bytes(DAMAGE["scrambled"](file.read_bytes()))
    assert finds(vault)
    assert finding(vault, repair=False).state == "warning"
    assert finding(vault).state == "repaired"
    assert finding(vault).state == "ok"


def test_damage_that_the_checksum_took_in_is_noticed_too(vault):
    """As when it happens while the index runs. Chroma itself would answer, wrongly."""
    index = vault._core.chroma
    (file,) = (vault.folder / "index").rglob("data_level0.bin")
    file.write_bytes(DAMAGE["truncated"](file.read_bytes()))
    state = json.loads(index._state_file.read_text()) | {"checksum": index._checksum()}
    index._state_file.write_text(json.dumps(state))
    assert index.catch_up(Job())
    assert all(serves(vault, TEXTS[number], number + 1) for number in range(0, len(TEXTS), 50))


def test_another_vaults_index_is_not_taken_for_its_own(built, tmp_path, jsonl):
    with opened(tmp_path / "other") as other:
        other.import_paths(jsonl(WALRUS, *TEXTS[:-1]), defer="vectors")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(ChromaIndex, "catch_up", lambda *_: False)
            other.index()
        shutil.copytree(built / "index", other.folder / "index")
        assert other._core.chroma.condition() == "damaged"
        other.keep_index()
        eventually(lambda: serves(other, passage=1))


def test_nor_is_that_of_a_copy_which_went_its_own_way(vault):
    with vault._database.write() as sql:
        vector = vault.models.embedder().embed_query("narwhal").astype("<f2").tobytes()
        sql.execute("UPDATE vectors SET vector = ? WHERE id = ?", [vector, len(TEXTS)])
        (passage,) = sql.execute("SELECT passage FROM vectors ORDER BY id DESC").fetchone()
    vault.keep_index()
    eventually(lambda: serves(vault, "narwhal", passage))


def test_the_keeper_replaces_one_that_crashes_hangs_or_loses_its_files(vault, monkeypatch):
    monkeypatch.setattr(chroma, "_PAUSES", (0,))
    index = vault._core.chroma
    vault.keep_index()
    eventually(lambda: serves(vault))

    def crash_in_a_query(child):
        call = child.call

        def dying(*arguments):
            child.process.send_signal(signal.SIGABRT)
            return call(*arguments)

        child.call = dying

    for fault in (
        crash_in_a_query,
        lambda child: child.process.send_signal(signal.SIGSTOP),
        lambda child: shutil.rmtree(vault.folder / "index"),
    ):
        child = index._child
        with monkeypatch.context() as patch:
            patch.setattr(chroma_child, "_QUERY_SECONDS", 0.5)
            fault(child)
            assert finds(vault)
        eventually(lambda child=child: not child.is_alive and serves(vault))


def test_one_that_always_segfaults_is_tried_ever_more_rarely(vault, monkeypatch):
    segfault = "import ctypes, sys; sys.stdin.buffer.read(1); ctypes.string_at(0)"
    monkeypatch.setattr(chroma_child, "_COMMAND", (sys.executable, "-S", "-c", segfault))
    starts, notices, real = [], [], chroma.Child
    monkeypatch.setattr(chroma, "monotonic", lambda: now)
    monkeypatch.setattr(chroma, "Child", lambda folder: starts.append(now) or real(folder))
    for now in range(800):  # noqa: B007
        assert not vault._core.chroma.catch_up(Job(on_notice=notices.append))
    assert starts == [0, 0, 5, 35, 155, 755]
    assert "Search works without it" in notices[0]
    assert finds(vault)
    assert not (vault.folder / "index").exists()
    assert ChromaIndex(vault._database).condition() == "absent"


def test_closing_does_not_wait_for_one_that_hangs(vault, monkeypatch):
    monkeypatch.setattr(
        chroma_child, "_COMMAND", (sys.executable, "-c", "import signal as s; s.pause()")
    )
    monkeypatch.setattr(chroma_child, "_WORK_SECONDS", float("inf"))
    monkeypatch.setattr(chroma_child, "_CANCELLED_SECONDS", 0.1)
    vault.keep_index()
    eventually(lambda: vault._core.chroma.running)
    child = vault._core.chroma._child
    assert finds(vault)
    vault.close()
    assert not child.is_alive


def test_a_killed_holder_leaves_no_orphan_and_its_index_is_taken_over(vault, holder):
    vault.keep_index()
    assert finds(vault)
    assert not vault._core.chroma.running
    holder.kill()

    def is_gone():
        try:
            return holder.chroma.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    eventually(is_gone)
    eventually(lambda: serves(vault))


def test_commands_work_beside_a_process_that_holds_the_vault_and_index(vault, holder, jsonl):
    def command(*arguments):
        result = CliRunner().invoke(keepsake, [*map(str, arguments), "--json"])
        assert result.exit_code == 0, result.output
        return [json.loads(line) for line in result.stdout.splitlines()]

    def holder_finds(text):
        print(text, file=holder.stdin, flush=True)
        return text in holder.stdout.readline()

    vault.close()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("keepsake.vault.Models", lambda: vault.models)
        assert command("import", jsonl("a late narwhal"))[0]["added"] == 1
        (note,) = command("remember", "the code is quetzal")
        assert holder_finds("narwhal")
        assert holder_finds("quetzal")
        assert command("search", "walrus")[0]["hits"][0]["text"] == WALRUS
        assert command("upkeep")
        command("erase", note["id"], "--yes")
        assert holding(vault.folder, "quetzal") == []
        assert not holder_finds("quetzal")
        details = {row["topic"]: row["detail"] for row in command("doctor")}
        assert details["Erasures"] == "None is unfinished."
        assert "Another process" in details["Vector index"]
