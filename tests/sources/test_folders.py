import os
from pathlib import Path

import pytest

from keepsake.sources import UNSUPPORTED, read, walk

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and FIFOs")


def create(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("text")


def walked(root):
    return [entry.path.relative_to(root).as_posix() for entry in walk(root)]


def test_files_come_sorted_without_hidden_ones_or_vaults(tmp_path):
    create(tmp_path, "z.md", "b/2.md", "b/1.md", "a.md", ".DS_Store", ".trash/old.md")
    create(tmp_path, "memory/keepsake.db", "memory/log.txt")
    assert walked(tmp_path) == ["a.md", "b/1.md", "b/2.md", "z.md"]
    assert walked(tmp_path / "memory") == []


def test_what_is_named_directly_may_be_hidden(tmp_path):
    create(tmp_path, ".diary/a.md", ".note.md")
    assert walked(tmp_path / ".diary") == ["a.md"]
    assert [entry.path for entry in walk(tmp_path / ".note.md")] == [tmp_path / ".note.md"]


def test_a_missing_path_is_a_problem(tmp_path):
    for results in (walk(tmp_path / "gone.md"), read(tmp_path / "gone.md")):
        [problem] = results
        assert (problem.file, problem.skipped) == (str(tmp_path / "gone.md"), False)


def test_the_walk_goes_on_past_an_unreadable_folder(tmp_path, monkeypatch):
    create(tmp_path, "locked/a.md", "open/b.md")
    iterdir = Path.iterdir

    def refuse_locked(folder):
        if folder.name == "locked":
            raise PermissionError(13, "Permission denied")
        return iterdir(folder)

    monkeypatch.setattr(Path, "iterdir", refuse_locked)
    problem, entry = walk(tmp_path)
    assert "Permission denied" in problem.cause
    assert entry.path == tmp_path / "open/b.md"


@posix_only
def test_links_are_followed_but_never_in_circles_or_upwards(tmp_path):
    create(tmp_path, "notes/a.md", "elsewhere/b.md", "private.md")
    notes = tmp_path / "notes"
    (notes / "loop").symlink_to(notes)
    (notes / "up").symlink_to(tmp_path)
    (notes / "linked").symlink_to(tmp_path / "elsewhere")
    assert walked(notes) == ["a.md", "linked/b.md"]


@posix_only
def test_a_fifo_is_never_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe.txt")
    for results in (walk(tmp_path), read(tmp_path / "pipe.txt")):
        [problem] = results
        assert (problem.cause, problem.skipped) == (UNSUPPORTED, True)
