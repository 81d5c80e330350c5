import threading
import time
from contextlib import contextmanager

import pytest

from keepsake import Job, KeepsakeError
from keepsake.ingest import watching
from tests.media import photo


@pytest.fixture
def folder(vault, tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "_SETTLE_SECONDS", 0.1)
    monkeypatch.setattr(watching, "_TICK_MS", 80)
    (folder := tmp_path / "notes").mkdir()
    vault.sources.watch(folder)
    return folder


@contextmanager
def keeping_up(vault, **options):
    job = Job()
    thread = threading.Thread(target=vault.sources.keep_up, args=(job,), kwargs=options)
    thread.start()
    try:
        yield
    finally:
        job.cancel()
        thread.join()


def comes_to_hold(vault, expected, field="text"):
    deadline = time.monotonic() + 30
    while True:
        held = sorted(str(getattr(memory, field)) for memory in vault.memories.all())
        if held == expected or time.monotonic() > deadline:
            return held == expected
        time.sleep(0.02)


def test_new_changed_moved_and_deleted_files(vault, folder):
    (folder / "a.txt").write_text("Written while closed.")
    with keeping_up(vault):
        assert comes_to_hold(vault, ["Written while closed."])
        (folder / ".hidden").mkdir()
        (folder / ".hidden" / "c.txt").write_text("Hidden.")
        (folder / "a.txt").write_text("Changed.")
        assert comes_to_hold(vault, ["Changed."])
        (folder / "sub").mkdir()
        (folder / "a.txt").rename(folder / "sub" / "a.txt")
        assert comes_to_hold(vault, [str(folder / "sub" / "a.txt")], "source")
        (folder / "sub" / "a.txt").unlink()
        (folder / "b.txt").write_text("New.")
        assert comes_to_hold(vault, ["Changed.", "New."])
    assert [(source.path, source.watched) for source in vault.sources.all()] == [
        (str(folder), True)
    ]


def test_an_unplugged_drive_loses_nothing_and_is_read_on_its_return(vault, folder, tmp_path):
    (folder / "a.txt").write_text("One.")
    vault.import_paths(folder)
    away = folder.rename(tmp_path / "away")
    (away / "b.txt").write_text("Two.")
    with keeping_up(vault):
        assert vault.sources.all()[0].missing
        away.rename(folder)
        assert comes_to_hold(vault, ["One.", "Two."])


def test_it_can_do_the_slow_stages_too(vault, folder):
    with keeping_up(vault, index=True):
        photo(folder / "a.jpg")
        assert comes_to_hold(vault, ["A plain picture."], "summary")


def test_only_folders_are_watched_and_only_watched_ones_removed(vault, folder):
    with pytest.raises(KeepsakeError, match="not a folder"):
        vault.sources.watch(folder / "nothing")
    vault.sources.watch(folder, False)
    assert not vault.sources.all()[0].watched
    with pytest.raises(KeepsakeError, match="not being watched"):
        vault.sources.watch(folder, False)
