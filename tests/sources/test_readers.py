import subprocess
import sys
from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.errors import Cancelled
from keepsake.records import Record
from keepsake.sources import UNSUPPORTED, read

SAMPLES = {
    "a.jsonl": b'{"text": "Hi\\u0000 \\ud83d", "time": "8 May 2023", "tags": ["a\\r"]}\n',
    "a.json": b'[\n  {"text": "Hi", "id": 1},\n  {"text": "Ho"}\n]',
    "a.md": b"---\ndate: 2023-05-08\ntags: [a, b]\n---\nMet [[Ana]] #work `code`\n",
    "a.txt": b"Buy milk\r\n",
    "a.eml": b"From: =?utf-8?q?Zo=C3=AB?= <z@example.com>\nContent-Type: text/html\n\n<p>Hi</p>",
    "a.mbox": b"From - Mon May  8 13:56:40 2023\nTo: a@example.com, B <b@example.com>\n\nHi\n",
}


@pytest.mark.parametrize("name", SAMPLES)
@given(start=st.integers(0, 90), removed=st.integers(0, 5), junk=st.binary(max_size=8))
def test_damage_gives_storable_records_or_explained_problems(read_file, name, start, removed, junk):
    sample = SAMPLES[name]
    items = read_file(name, sample[:start] + junk + sample[start + removed :])
    assert items
    for item in items:
        if isinstance(item, Record):
            fields = [field if isinstance(field, tuple) else [field] for field in astuple(item)]
            stored = "".join(str(value) for field in fields for value in field).encode()
            assert b"\0" not in stored
            assert b"\r" not in stored
        else:
            assert "seems to be damaged" not in item.cause


@pytest.mark.parametrize("name", ["a.jsonl", "a.md", "a.txt", "a.eml", "a.mbox"])
@pytest.mark.parametrize("content", ["", " \r\n\n", "\ufeff"])
def test_empty_files_are_skipped(read_file, name, content):
    [problem] = read_file(name, content)
    assert problem.skipped
    assert "empty" in problem.cause


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("program.exe", b"MZ\x90\0"),
        ("settings.json", '{"theme": "text"}'),
        ("export.json", '[{"name": "}", "messages": [{"text": "Hi"}]}]'),
    ],
)
def test_other_formats_are_unsupported(read_file, name, content):
    [problem] = read_file(name, content)
    assert (problem.cause, problem.skipped) == (UNSUPPORTED, True)


def test_positions_rise_to_the_size_and_the_listener_can_cancel(tmp_path):
    path = tmp_path / "many.JSONL"
    path.write_text('{"text": "Hi"}\n' * 200)
    positions = []
    assert len(list(read(path, positions.append))) == 200
    assert positions == sorted(positions)
    assert positions[0] < positions[-1] == path.stat().st_size

    def cancel(_position):
        raise Cancelled

    with pytest.raises(Cancelled):
        list(read(path, cancel))


def test_parsing_libraries_load_on_first_use():
    code = "import sys, keepsake.sources; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    slow = {"yaml", "selectolax", "markdown_it", "dateutil", "charset_normalizer", "PIL", "av"}
    assert not slow & {*loaded}
