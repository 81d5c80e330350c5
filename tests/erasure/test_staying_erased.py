import pytest

SECRET = "The safe opens with four eight two one."


def erase_all(vault):
    vault.erasures.erase(vault.erasures.preview(matching="safe"))


def test_importing_again_skips_it_each_time_until_the_person_asks(vault, jsonl):
    file = jsonl(SECRET, "Buy milk", "Buy bread")
    vault.import_paths(file)
    erase_all(vault)
    for _ in range(2):
        report = vault.import_paths(file)
        assert (report.added, report.unchanged, report.erased, report.errors) == (0, 2, 1, ())
    assert vault.import_paths(file, erased_too=True).added == 1
    assert vault.import_paths(file).unchanged == 3


def test_it_stays_out_under_another_id_in_another_file(vault, jsonl):
    said = {"text": SECRET, "kind": "message", "author": "Ana", "time": "2024-01-01T10:00"}
    vault.import_paths(jsonl(said | {"id": "1"}))
    erase_all(vault)
    later = said | {"id": "8", "time": "2025-01-01T10:00"}
    report = vault.import_paths(jsonl(said | {"id": "7"}, later, name="other.jsonl"))
    assert (report.erased, report.added) == (1, 1)


@pytest.mark.parametrize(
    ("rewritten", "comes_in"), [(f"{SECRET} And buy milk.", False), ("A new list: milk.", True)]
)
def test_a_later_version_of_a_note_stays_out_but_another_note_there_does_not(
    vault, tmp_path, rewritten, comes_in
):
    (note := tmp_path / "note.md").write_text(SECRET)
    vault.import_paths(note)
    erase_all(vault)
    note.write_text(rewritten)
    assert vault.import_paths(note).added == comes_in
    assert len(vault.sources.all()) == comes_in


def test_a_note_that_was_brought_back_follows_its_file_again(vault, tmp_path):
    (note := tmp_path / "note.md").write_text(SECRET)
    vault.import_paths(note)
    erase_all(vault)
    vault.import_paths(note, erased_too=True)
    note.write_text(f"{SECRET} And buy milk.")
    assert vault.import_paths(note).updated == 1


def test_an_unrelated_record_with_the_same_id_comes_in(vault, jsonl):
    vault.import_paths(jsonl({"id": "1", "text": SECRET}))
    erase_all(vault)
    assert vault.import_paths(jsonl({"id": "1", "text": "Buy milk"}, name="b.jsonl")).added == 1


def test_a_note_that_is_changed_and_moved_stays_out_but_its_templates_other_notes_do_not(
    vault, tmp_path
):
    template = "What am I grateful for on this day, and what shall I do better tomorrow?\n"
    (folder := tmp_path / "notes").mkdir()
    (folder / "1.md").write_text(f"{template}Sun.")
    (folder / "2.md").write_text(
        f"{template}{SECRET} Nobody else knows of this, not even Ana or Jo does."
    )
    vault.import_paths(folder)
    erase_all(vault)
    (folder / "moved.md").write_text((folder / "2.md").read_text() + " More.")
    (folder / "3.md").write_text(f"{template}Rain.")
    report = vault.import_paths(folder)
    assert (report.added, report.erased) == (1, 2)


def test_the_name_of_a_file_that_failed_is_not_noted_again(vault, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    (folder / "safe.pdf").write_bytes(b"%PDF-1.4 broken")
    vault.import_paths(folder)
    erase_all(vault)
    assert vault.import_paths(folder).errors
    assert vault.sources.problems(folder) == []
