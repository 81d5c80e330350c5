import io
import json
import tracemalloc
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.sources import json_stream
from keepsake.sources.cleaning import clean_text
from keepsake.sources.file import File, TooLarge, Unreadable
from keepsake.sources.json_stream import items, items_with_parents, keys_in_head

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=10,
)


def file_of(content):
    data = content.encode() if isinstance(content, str) else content
    return File(Path("a.json"), ".json", len(data), datetime.min, data[:4096], io.BytesIO(data))


@given(st.lists(VALUES, max_size=4), VALUES, st.booleans())
def test_items_are_what_the_json_module_reads(entries, other, escaped):
    text = json.dumps({"before": other, "entries": entries, "after": other}, ensure_ascii=escaped)
    assert list(items(file_of(text), "entries.item")) == entries


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_encodings(encoding):
    file = file_of('\r\n[{"name": "Zoë"}]'.encode(encoding))
    assert keys_in_head(file) == {"item.name"}
    assert list(items(file, "item")) == [{"name": "Zoë"}]


def test_another_encoding_is_named():
    with pytest.raises(Unreadable, match="UTF-8"):
        list(items(file_of('["Zoë"]'.encode("cp1252")), "item"))


def test_parents_hold_the_other_keys():
    file = file_of('{"me": 1, "chats": [{"name": "Ana", "lines": ["hi"]}, {"lines": ["yo"]}]}')
    assert list(items_with_parents(file, "chats.item.lines.item")) == [
        ("hi", ({"me": 1}, {"name": "Ana"})),
        ("yo", ({"me": 1}, {})),
    ]


@pytest.mark.parametrize("chunk", range(13, 26))
def test_half_an_emoji_costs_one_character_wherever_the_reads_end(chunk, monkeypatch):
    monkeypatch.setattr(json_stream, "_CHUNK", chunk)
    texts = ["a low half \ude00, and then", "\ud83dé", "whole 😀😀, and text: \\ud83d"]
    expected = ["a low half \ufffd, and then", "\ufffdé", texts[2]]
    assert list(map(clean_text, items(file_of(json.dumps(texts)), "item"))) == expected


@given(st.lists(VALUES, max_size=4), st.integers(1, 12), st.booleans(), st.sampled_from([None, 1]))
def test_reads_may_end_anywhere(entries, chunk, escaped, indent):
    text = json.dumps({"n": -1.5e-7, "entries": entries}, ensure_ascii=escaped, indent=indent)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "_CHUNK", chunk)
        assert list(items(file_of(text), "entries.item")) == entries


def test_a_file_that_is_cut_anywhere_says_so():
    text = json.dumps({"a": [{"b": "é😀", "c": [True, None, -1.5]}, 12]}, indent=1)
    for length in range(1, len(text)):
        with pytest.raises(Unreadable, match="cut short"):
            list(items(file_of(text[:length]), "a.item"))


@pytest.mark.parametrize(
    ("rest", "cause"), [('{"a": "secret', "cut short"), ('{"a" "secret"}]', "not valid JSON")]
)
def test_what_precedes_damage_is_kept_and_no_text_is_quoted(rest, cause):
    found = items(file_of(f"[1, 2, {rest}"), "item")
    assert [next(found), next(found)] == [1, 2]
    with pytest.raises(Unreadable, match=cause) as error:
        next(found)
    assert "secret" not in str(error.value)


def test_limits(monkeypatch):
    with pytest.raises(Unreadable, match="nested"):
        list(items(file_of("[" * 100_000), "item"))
    with pytest.raises(Unreadable, match="nested"):
        list(items(file_of('[{"a":' * 150 + "1" + "}]" * 150), "item"))
    monkeypatch.setattr(json_stream, "MAX_ITEM_BYTES", 200_000)
    assert len(list(items(file_of(json.dumps(["x" * 50_000] * 20)), "item"))) == 20
    with pytest.raises(TooLarge):
        list(items(file_of(json.dumps(["x" * 300_000])), "item"))


def test_keys_of_a_head_that_ends_anywhere():
    file = file_of(json.dumps({"a": [{"b": 1}], "long": "é" * 9000, "late": 1}))
    assert keys_in_head(file) == {"a", "a.item.b", "long"}


@given(st.sampled_from([b"", b"[", b'{"a":', b"\xff\xfe[\0"]), st.binary(max_size=40))
def test_looking_at_a_head_never_raises(start, rest):
    assert isinstance(keys_in_head(file_of(start + rest)), frozenset)


def test_a_head_of_brackets_takes_little_memory():
    tracemalloc.start()
    keys = keys_in_head(file_of('{"a":' + "[" * 4000))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert keys == {"a"}
    assert peak < 10_000_000
