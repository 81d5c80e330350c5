import os
import shutil
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake import Filter, Job, KeepsakeError, Vault
from keepsake.ingest import importer


@pytest.fixture
def bring(vault):
    def bring(*paths, job=None):
        return vault.import_paths(paths, defer=["vectors"], job=job)

    return bring


def texts(vault, where=None):
    return sorted(memory.text for memory in vault.memories.all(where or Filter()))


def message(text, **fields):
    return {"kind": "message", "author": "Ana", "time": "2024-05-01T10:00", "text": text} | fields


def test_importing_twice_or_from_a_copy_adds_nothing(vault, bring, jsonl, tmp_path):
    path = jsonl(message("a", id="1"), message("b"), "c")
    assert bring(path).added == 3
    for again in (path, shutil.copy(path, tmp_path / "copy.jsonl")):
        report = bring(again)
        assert (report.added, report.updated, report.unchanged) == (0, 0, 3)


def test_ok_said_twice_is_two_memories_also_in_overlapping_exports(vault, bring, jsonl):
    bring(jsonl(message("ok"), message("ok"), name="may.jsonl"))
    assert bring(jsonl(message("ok"), message("ok"), message("new"), name="june.jsonl")).added == 1
    assert texts(vault) == ["new", "ok", "ok"]


def test_the_same_moment_in_another_zone_is_the_same_record(bring, jsonl):
    bring(jsonl(message("hi", time="2024-05-01T10:00+02:00")))
    assert bring(jsonl(message("hi", time="2024-05-01T08:00Z"), name="utc.jsonl")).unchanged == 1


def test_records_that_merely_share_an_id_never_overwrite_each_other(vault, bring, jsonl):
    bring(jsonl(message("rent is 900 a month", id="1"), message("and again", id="1")))
    bring(jsonl(message("rent is 950 a month", id="1"), name="other.jsonl"))
    assert texts(vault) == ["and again", "rent is 900 a month", "rent is 950 a month"]


def test_a_record_changed_in_its_file_is_updated_and_its_past_kept(vault, bring, jsonl):
    bring(jsonl(message("at five", id="1")))
    assert bring(jsonl(message("make that half six", id="1"))).updated == 1
    (memory,) = vault.memories.all()
    assert memory.text == "make that half six"
    assert vault.memories.history(memory.id)[0].before["text"] == "at five"


def test_a_note_follows_its_file_through_edits_renames_and_reverts(vault, bring, tmp_path):
    notes = tmp_path / "notes"
    notes.mkdir()
    note = notes / "plan.md"
    for text in ("first draft", "second draft", "first draft"):
        note.write_text(text)
        bring(notes)
        assert texts(vault) == [text]
    note = note.rename(notes / "renamed.md")
    os.utime(note, (1e9, 1e9))
    assert bring(notes).unchanged == 1
    note.write_text("third draft")
    assert bring(notes).updated == 1
    assert [memory.source for memory in vault.memories.all()] == [str(note)]


@pytest.mark.parametrize("archive", ["archive.md", "yesterday.md"])
def test_a_note_filed_away_is_not_replaced_by_its_successor(vault, bring, tmp_path, archive):
    (tmp_path / "notes").mkdir()
    today = tmp_path / "notes" / "today.md"
    today.write_text("old day")
    bring(today.parent)
    today.rename(today.with_name(archive))
    today.write_text("new day")
    bring(today.parent)
    assert texts(vault) == ["new day", "old day"]


def test_two_notes_with_the_same_words_are_both_kept(vault, bring, tmp_path):
    (tmp_path / "people").mkdir()
    for name in ("Alice", "Bob"):
        (tmp_path / "people" / f"{name}.md").write_text("Allergic to nuts")
    assert [bring(tmp_path / "people").added for _ in range(2)] == [2, 0]


def test_the_persons_edits_and_trash_survive_importing_again(vault, bring, jsonl):
    bring(jsonl(message("a", id="1"), message("b", id="2"), message("c", id="3")))
    ids = {memory.text: memory.id for memory in vault.memories.all()}
    vault.memories.edit(ids["a"], text="mine")
    vault.memories.edit(ids["b"], tags=["kept"])
    vault.memories.trash(ids["c"])
    bring(jsonl(message("a", id="1"), message("b2", id="2"), message("c", id="3")))
    assert texts(vault) == ["b2", "mine"]
    assert texts(vault, Filter(tag="kept")) == ["b2"]
    bring(jsonl(message("theirs", id="1")))
    assert texts(vault) == ["b2", "mine", "theirs"]


def test_a_bad_record_is_reported_and_the_rest_kept(vault, bring, tmp_path):
    path = tmp_path / "mixed.jsonl"
    path.write_text('{"text": "one"}\n{"text": \n{"text": "two"}\n')
    for _ in range(2):
        (error,) = bring(path).errors
        assert (error.file, error.where) == (str(path), "line 2")
    assert texts(vault) == ["one", "two"]
    assert vault.sources.problems(path) == [error]
    path.write_text('{"text": "one"}\n{"text": "two"}\n')
    bring(path)
    (source,) = vault.sources.all()
    assert (source.memories, source.errors, source.finished) == (2, 0, True)


def test_an_unsupported_file_fails_when_named_and_is_skipped_in_a_folder(bring, tmp_path):
    (tmp_path / "things").mkdir()
    program = tmp_path / "things" / "tool.exe"
    program.write_bytes(b"MZ\0\0\1")
    assert (len(bring(program).errors), len(bring(program.parent).skipped)) == (1, 1)
    assert bring(tmp_path / "missing").errors[0].file == str(tmp_path / "missing")


@pytest.mark.skipif(sys.platform != "linux", reason="others refuse such names")
def test_a_file_name_that_is_not_text_is_imported(vault, bring, tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / os.fsdecode(b"caf\xe9.txt")).write_text("espresso")
    assert [bring(tmp_path / "old").added for _ in range(2)] == [1, 0]


def test_a_cancelled_import_keeps_its_work_and_resumes(vault, bring, jsonl, monkeypatch):
    monkeypatch.setattr(importer, "_BATCH_RECORDS", 100)
    path = jsonl(*(f"note {number}" for number in range(3000)))
    job = Job(lambda progress: progress.done and job.cancel())
    first = bring(path, job=job)
    assert first.cancelled
    assert 0 < first.added == vault.memories.count() < 3000
    assert not vault.sources.all()[0].finished
    second = bring(path)
    assert (second.added, second.unchanged) == (3000 - first.added, first.added)
    assert vault.sources.all()[0].finished


def test_deferred_vectors_wait_in_a_durable_queue(vault, bring, jsonl):
    bring(jsonl("kayak", "canoe"))
    with Vault(vault.folder, models=vault.models) as later:
        assert later.unindexed() == 2
        assert later.search("kayak", words=True)[0].passage == "kayak"
        later.index()
    assert vault.unindexed() == 0
    with pytest.raises(KeepsakeError, match="not one of the stages"):
        vault.import_paths([], defer=["vector"])


@given(
    said=st.lists(st.sampled_from(["ok", "yes", "no"]), min_size=1, max_size=12),
    cuts=st.lists(st.integers(1, 12), max_size=3),
)
def test_growing_exports_in_any_order_equal_the_last_alone(tmp_path_factory, said, cuts):
    folder = tmp_path_factory.mktemp("exports")
    with Vault(folder / "vault") as vault:
        for number, cut in enumerate([*cuts[:1], len(said), *cuts[1:]]):
            path = folder / f"{number}.jsonl"
            path.write_text("".join(f'{{"text": "{text}"}}\n' for text in said[:cut]))
            vault.import_paths(path, defer=["vectors"])
        assert texts(vault) == sorted(said)
