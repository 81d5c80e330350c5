import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from keepsake import Vault
from keepsake.errors import KeepsakeError
from keepsake.reports import seal

on_one_vault = settings(
    max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=3,
)


@pytest.fixture
def file(life, export):
    return export("json")


def meaning(written):
    """What a reader finds in the bytes, whatever their layout."""
    try:
        return json.dumps(json.loads(written, parse_float=seal.number), sort_keys=True)
    except ValueError:
        return None


def places(value):
    """Each container in it, with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def tamper(vault, *statements):
    with vault._database.write() as sql:
        for statement in statements:
            sql.execute(statement)


def problem(result):
    assert not result.ok
    return " ".join(result.problems)


def test_an_audit_stays_true_while_life_goes_on(life, file):
    life.remember("Something new.")
    result = life.audit.verify(file)
    assert (result.ok, len(result.checked)) == (True, 3)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_layout_does_not_matter(life, file, encoding):
    life.remember(r"🎂 is not \ud83c.")
    life.audit.export(file)
    text = json.dumps(json.loads(file.read_bytes()), indent=4, sort_keys=True)
    file.write_text(text, encoding, newline="\r\n")
    assert life.audit.verify(file).ok


@on_one_vault
@given(st.data())
def test_any_edit_of_a_value_is_detected(life, file, data):
    held = json.loads(file.read_bytes())
    every = list(places(held))
    container, key = every[data.draw(st.integers(0, len(every) - 1))]
    match data.draw(st.sampled_from(["replace", "remove", "add", "move"])), container:
        case "replace", _:
            container[key] = data.draw(VALUES)
        case "remove", _:
            del container[key]
        case "add", list():
            container.insert(key, container[key])
        case "add", dict():
            container[data.draw(st.text(max_size=3))] = data.draw(VALUES)
        case "move", list():
            container.append(container.pop(key))
        case "move", dict():
            container[key + data.draw(st.text(max_size=1))] = container.pop(key)
    edited = file.with_name("edited.json")
    edited.write_text(json.dumps(held))
    assert life.audit.verify(edited).ok == (
        meaning(edited.read_bytes()) == meaning(file.read_bytes())
    )


@on_one_vault
@given(st.data(), st.integers(0, 3), st.binary(max_size=3))
def test_any_edit_of_the_bytes_is_detected(life, file, data, removed, added):
    written, edited = file.read_bytes(), file.with_name("edited.json")
    start = data.draw(st.integers(0, len(written)))
    edited.write_bytes(written[:start] + added + written[start + removed :])
    assert life.audit.verify(edited).ok == (meaning(edited.read_bytes()) == meaning(written))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b'"text": "I live in Leeds."', b'"text": "I live in York.", "text": "I live in Leeds."'),
        (b"I live?", rb"I live\ud800"),
        (b"I live?", rb"I live?\u0000"),
        (b'"question"', rb'"question\u0000"'),
        (b'"pinned": false', b'"pinned": 0'),
        (b'"feedback": 1', b'"feedback": 1e999'),
        (b'"erasures": [', b'"erasures": [' + b"[" * 5000 + b"]" * 5000),
        (b'"}}\n', b'"}}\n{"memories": []}'),
        (b'"}}\n', b'"}}\n"'),
        (b'"}}\n', b'"}}\n\xe2'),
        (b'"}}\n', b'"}'),
    ],
    ids=range(11),
)
def test_edits_that_a_parser_could_overlook_are_detected(life, file, old, new):
    assert old in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(old, new))
    assert problem(life.audit.verify(file))


def test_a_new_digest_does_not_hide_an_edit(life, file):
    digest = seal.read(file).digest
    file.write_bytes(file.read_bytes().replace(b"Leeds", b"York"))
    file.write_bytes(file.read_bytes().replace(digest.encode(), seal.read(file).digest.encode()))
    assert "signature" in problem(life.audit.verify(file))


def test_another_vault_does_not_vouch_for_it(life, file, tmp_path):
    with Vault(tmp_path / "other", models=life.models) as other:
        result = other.audit.verify(file)
    assert (result.ok, result.problems, len(result.unchecked)) == (False, (), 1)


@pytest.mark.parametrize("written", [b"", b"[]", b"{}", b'{"audit": []}', b"\xff\xfe\x00", b"text"])
def test_other_files_are_no_audits(vault, tmp_path, written):
    (tmp_path / "other.json").write_bytes(written)
    assert "is not a" in problem(vault.audit.verify(tmp_path / "other.json"))


@pytest.mark.parametrize(
    ("name", "cause"), [("a.json", "cannot be read"), ("a.PDF", "Only a JSON")]
)
def test_what_cannot_be_verified_is_refused(vault, tmp_path, name, cause):
    with pytest.raises(KeepsakeError, match=cause):
        vault.audit.verify(tmp_path / name)


@pytest.mark.parametrize(
    "statements",
    [
        ["UPDATE history SET actor = 'other' WHERE id = 2"],
        ["UPDATE history SET time = '2020-01-01' WHERE id = (SELECT max(id) FROM history)"],
        ["UPDATE history_content SET content = replace(content, 'zebra', 'horse')"],
        ["UPDATE history_content SET memory = 1"],
        ["DELETE FROM history_content WHERE entry = 1", "DELETE FROM history WHERE id = 1"],
        ["DELETE FROM history_content WHERE entry = 3", "DELETE FROM history WHERE id = 3"],
    ],
)
def test_a_broken_chain_is_detected(life, statements):
    tamper(life, *statements)
    assert "broken" in problem(life.audit.verify())


@pytest.mark.parametrize("kept", [0, 3])
def test_a_chain_cut_short_is_detected(life, file, kept):
    tamper(
        life,
        f"DELETE FROM history_content WHERE entry > {kept}",
        f"DELETE FROM history WHERE id > {kept}",
    )
    assert "cut short" in problem(life.audit.verify())

    # With the counter set back too, only an earlier audit can tell.
    tamper(life, f"UPDATE sqlite_sequence SET seq = {kept} WHERE name = 'history'")
    assert life.audit.verify().ok
    assert "cut short since the export" in problem(life.audit.verify(file))
    for number in range(20):
        life.remember(f"Note {number}")
    assert "rewritten" in problem(life.audit.verify(file))
