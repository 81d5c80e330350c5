import json
from datetime import UTC

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.records import KINDS, Memory, Record
from keepsake.sources import jsonl

texts = st.text(st.characters(codec="utf-8", exclude_characters="\0\r"), min_size=1)
words = texts.map(str.strip).filter(bool)
memories = st.builds(
    Memory,
    id=words,
    text=texts.filter(str.strip),
    kind=st.sampled_from(KINDS),
    source_id=st.none() | words,
    time=st.none() | st.datetimes(timezones=st.sampled_from([None, UTC])),
    author=words,
    thread=st.none() | words,
    title=st.none() | words,
    tags=st.lists(words, unique=True, max_size=3).map(tuple),
)


@given(memories, st.booleans())
def test_exported_memories_come_back(read_file, memory, escaped):
    [record] = read_file("a.jsonl", json.dumps(memory.as_json(), ensure_ascii=escaped))
    assert record.source_id == (memory.source_id or memory.id)
    for field in ("text", "kind", "time", "author", "thread", "title", "tags"):
        assert getattr(record, field) == getattr(memory, field)


@pytest.mark.parametrize("key", ["title", "summary", "ocr"])
def test_a_described_photo_needs_no_text(read_file, key):
    lines = [{"kind": "photo", "text": ""}, {"kind": "video"}, {"kind": "note", "text": ""}]
    photo, video, note = read_file("a.jsonl", json.dumps([line | {key: "Tram"} for line in lines]))
    assert (photo.text, getattr(photo, key), video.text, note.skipped) == ("", "Tram", "", True)


def test_a_position_names_its_town(read_file):
    lines = [
        {"text": "A", "latitude": 38.71, "longitude": "-9,14"},
        {"text": "B", "latitude": 38.71, "longitude": -9.14, "place": "Home"},
        {"text": "C", "latitude": 0, "longitude": 0},
    ]
    found, named, unknown = read_file("a.jsonl", json.dumps(lines))
    assert found.position == (38.71, -9.14)
    assert found.place.endswith("Lisbon, Portugal")
    assert (named.place, unknown.position) == ("Home", None)


def test_notes_are_mine_and_messages_are_nobodys(read_file):
    assert read_file("a.jsonl", '{"text": "A"}\n{"text": "B", "kind": "message"}') == [
        Record("A", "note", author="me"),
        Record("B", "message"),
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '\ufeff{"ID": 1, "Text": "A"}\r\n\r\n{"id": 1.10, "TEXT": "B"}\r\n'),
        ("a.jsonl", '{"id": 1, "text": "A"}\r{"id": "1.10", "text": "B"}\r'),
        ("a.json", '{"id": 1, "text": "A"}\n{"id": "1.10", "text": "B", "place": NaN}'),
        ("a.json", '\ufeff[{"id": 1, "text": "A"}, {"id": "1.10", "text": "B"}]'),
        ("a.json", '[\r\n  {"id": 1,\r\n "text": "A"},\r\n  {"id": "1.10", "text": "B"},\r\n]'),
        ("a.jsonl", '{\n  "id": 1,\n  "text": "A"\n}\n{\n  "id": "1.10",\n  "text": "B"\n}\n'),
    ],
)
def test_layouts(read_file, name, content):
    records = read_file(name, content)
    assert [(record.source_id, record.text) for record in records] == [("1", "A"), ("1.10", "B")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "cut', "not valid JSON"),
        (b'"text"', "JSON object"),
        (b'{"body": "A"}', '"text"'),
        (b'{"text": "A", "kind": "tweet"}', "'tweet' is not a kind"),
        (b'{"text": "A", "time": "03/04/2023"}', "2023-03-04 or 2023-04-03"),
        (b'{"text": "A", "author": {"name": "Ana"}}', '"author" must be a string'),
        (b'{"text": "A", "tags": [[]]}', '"tags" must be a list of strings'),
        (b'{"text": "A", "latitude": 38.7}', "must both be degrees"),
        (b'{"text": "A", "latitude": 138.7, "longitude": 9}', "must both be degrees"),
        (b'{"text": "caf\xe9"}', "UTF-8"),
        pytest.param(b"[" * 100_000, "nested too deeply", id="deep"),
        pytest.param(b"x" * 3_000_000, "limit of 1 MB", id="long"),
    ],
)
def test_a_bad_line_is_reported_and_the_rest_is_read(read_file, monkeypatch, line, cause):
    monkeypatch.setattr(jsonl, "MAX_LINE_BYTES", 2**20)
    first, problem, missing, last = read_file(
        "a.jsonl", b'{"text": "A"}\n\n%s\n{}\n{"text": "B"}' % line
    )
    assert (first.text, last.text) == ("A", "B")
    assert (problem.where, problem.skipped, missing.where) == ("line 3", False, "line 4")
    assert cause in problem.cause


def test_an_array_goes_on_after_a_broken_object(read_file):
    content = '[\n  {"text": "A"},\n  {"text": oops,\n   "x":\n    {}},\n  {"text": "B"},\n  {"te'
    first, broken, second, cut = read_file("a.json", content)
    assert (first.text, broken.where, second.text, cut.where) == ("A", "line 3", "B", "line 7")
    assert "Nothing after it" in cut.cause


def test_utf16_is_refused_once(read_file):
    [problem] = read_file("a.jsonl", '{"text": "A"}\n{"text": "B"}\n'.encode("utf-16"))
    assert "Save the file as UTF-8" in problem.cause


def test_text_is_made_storable_and_otherwise_verbatim(read_file):
    [record] = read_file("a.jsonl", r'{"text": " a\r\nb\u0000 \ud83d ", "tags": "x, y\ud83d, x"}')
    assert (record.text, record.tags) == (" a\nb \ufffd ", ("x", "y\ufffd"))
