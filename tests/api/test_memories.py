from datetime import date, datetime

import pytest

from keepsake import Filter, KeepsakeError, Vault
from keepsake.errors import NotFound, VaultError


def found(vault, query):
    return [hit.memory.text for hit in vault.memories.find(query)]


def test_an_edit_is_searched_at_once_and_can_be_undone_and_redone(vault):
    memory = vault.remember("The gate code is 1234.")
    assert found(vault, "1234")
    edit = vault.memories.edit(memory.id, text="The gate code is 9876.")
    assert (found(vault, "1234"), len(found(vault, "9876"))) == ([], 1)
    redo = vault.undo(edit)
    assert vault.memories.get(memory.id) == memory
    vault.undo(redo)
    assert found(vault, "9876") == ["The gate code is 9876."]
    actions = [revision.action for revision in vault.memories.history(memory.id)]
    assert actions == ["undo", "undo", "edit", "add"]


def test_undo_never_discards_a_later_change(vault):
    memory = vault.remember("one")
    first = vault.memories.edit(memory.id, text="two")
    titled = vault.memories.edit(memory.id, title="Count")
    vault.memories.edit(memory.id, text="three", place="Oslo")
    with pytest.raises(KeepsakeError, match="changed since"):
        vault.undo(first)
    vault.undo(titled)
    memory = vault.memories.get(memory.id)
    assert (memory.text, memory.title, memory.edited) == ("three", None, ("place", "text"))


def test_an_edit_that_changes_nothing_is_no_change(vault):
    memory = vault.remember("same")
    assert not vault.memories.edit(memory.id, text="same", title="", tags=[])


def test_tags_are_searchable_and_keep_the_vector(vault):
    memory = vault.remember("bought a tent")
    vault.index()
    vault.memories.edit(memory.id, tags=["#camping", " camping", ""])
    assert vault.memories.get(memory.id).tags == ("camping",)
    assert (found(vault, "camping"), vault.unindexed()) == (["bought a tent"], 0)


def test_the_trash_is_left_out_until_restored(vault):
    memory = vault.remember("an old grudge")
    vault.memories.trash(memory.id)
    assert (vault.search("grudge"), vault.memories.ids()) == ([], [])
    assert vault.memories.find("grudge", Filter(trashed=True))[0].memory.id == memory.id
    vault.memories.restore([memory.id])
    assert vault.search("grudge")[0].memory.id == memory.id


def test_a_write_with_one_unknown_id_changes_nothing(vault):
    memory = vault.remember("stays")
    with pytest.raises(NotFound, match="nope"):
        vault.memories.trash([memory.id, "nope"])
    assert vault.memories.count() == 1


@pytest.mark.parametrize(
    "fields", [{"text": " "}, {"text": "x" * 1_000_001}, {"time": "today"}, {"kind": "photo"}]
)
def test_bad_edits_are_refused(vault, fields):
    memory = vault.remember("fine")
    with pytest.raises(KeepsakeError):
        vault.memories.edit(memory.id, **fields)
    assert vault.memories.get(memory.id) == memory


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        (Filter(), ["late", "early", "undated"]),
        (Filter(kinds=("email",)), ["early"]),
        (Filter(person="élodie"), ["early"]),
        (Filter(person="me"), ["late", "undated"]),
        (Filter(tag="Work"), ["late"]),
        (Filter(tag="wor"), []),
        (Filter(place="ÅRHUS"), ["late"]),
        (Filter(since=date(2024, 3, 1), until=date(2024, 3, 1)), ["early"]),
    ],
)
def test_filters_apply_to_lists_and_to_search(vault, jsonl, where, expected):
    early = {"kind": "email", "author": "Élodie Roux", "time": "2024-03-01T23:30-08:00"}
    late = {"time": "2024-06-01", "tags": ["work/tax"], "place": "Århus, Denmark"}
    path = jsonl(early | {"text": "early"}, "undated", late | {"text": "late"})
    vault.import_paths(path, defer=["vectors"])
    assert [memory.text for memory in vault.memories.all(where)] == expected
    assert vault.memories.count(where) == len(expected)
    assert {hit.passage for hit in vault.search("early late undated", where=where)} == set(expected)


def test_facets_count_the_persons_names_as_one(vault, jsonl):
    rows = [{"text": name, "author": name, "tags": ["x"]} for name in ("Jo", "me", "Al")]
    vault.import_paths(jsonl(*rows), defer=["vectors"])
    vault.me.set("jo")
    facets = vault.memories.facets()
    assert (facets.people, facets.tags, facets.kinds) == ({"me": 2, "Al": 1}, {"x": 3}, {"note": 3})


def test_a_time_keeps_its_own_clock_and_offset(vault):
    time = datetime.fromisoformat("2024-03-01T23:30:00-08:00")
    assert vault.remember("late", time=time).as_json()["time"] == "2024-03-01T23:30:00-08:00"


def test_the_demo_never_mixes_with_real_memories(vault, tmp_path):
    vault.remember("mine")
    with pytest.raises(VaultError, match="memories of your own"):
        Vault.demo(vault.folder)
    assert (vault.memories.count(), vault.is_demo) == (1, False)
    counts = []
    for _ in range(2):
        with Vault.demo(tmp_path / "demo") as demo:
            assert demo.is_demo
            counts.append(demo.memories.count())
    assert counts[0] == counts[1] > 140


def test_what_is_yet_to_happen_is_listed_last_and_soonest_first(vault):
    for year in (2999, 2020, 2998, 2021):
        vault.remember(str(year), time=datetime(year, 1, 1))
    assert [memory.text for memory in vault.memories.all()] == ["2021", "2020", "2998", "2999"]
