import errno
import os
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from keepsake.errors import Cancelled, KeepsakeError
from keepsake.jobs import Job
from tests.reports.reading import FORMATS

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and file modes")


def files_in(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("form", FORMATS)
def test_a_cancelled_export_leaves_the_earlier_file_and_no_other(life, export, form):
    folder = export(form).parent
    before = files_in(folder)
    job = Job(on_progress=lambda _: job.cancel())
    with pytest.raises(Cancelled):
        export(form, job=job)
    assert files_in(folder) == before


@pytest.mark.parametrize("form", FORMATS)
def test_a_full_disk_is_named_and_leaves_no_file(life, export, tmp_path, monkeypatch, form):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(KeepsakeError, match="cannot be written: No space left"):
        export(form)
    assert files_in(tmp_path / "out") == {}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("vault/keepsake.db", "vault's own folder"),
        ("vault/audit.json", "vault's own folder"),
        ("watched/../vault/audit.json", "vault's own folder"),
        ("watched/audit.html", "is watched"),
        ("diary.html", "imported from"),
        ("audit.txt", "must end in"),
        ("missing/audit.csv", "cannot be written"),
    ],
)
def test_a_wrong_target_is_refused(vault, tmp_path, name, cause):
    (diary := tmp_path / "diary.html").write_text("<p>Dear diary, it rained.</p>")
    (tmp_path / "watched").mkdir()
    vault.import_paths(diary)
    vault.sources.watch(tmp_path / "watched")
    before = set(tmp_path.rglob("*"))
    with pytest.raises(KeepsakeError, match=cause):
        vault.audit.export(tmp_path / name)
    assert set(tmp_path.rglob("*")) == before
    assert (vault.memories.count(), diary.read_text()) == (1, "<p>Dear diary, it rained.</p>")


@posix
def test_a_link_does_not_lead_into_the_vault(vault, tmp_path):
    database = vault.folder / "keepsake.db"
    (tmp_path / "soft.json").symlink_to(database)
    with pytest.raises(KeepsakeError, match="vault's own folder"):
        vault.audit.export(tmp_path / "soft.json")
    (tmp_path / "hard.json").hardlink_to(database)
    vault.audit.export(tmp_path / "hard.json")
    assert not (tmp_path / "hard.json").samefile(database)


@posix
def test_only_its_owner_can_read_an_audit(export):
    assert export("html").stat().st_mode & 0o777 == 0o600


def test_an_audit_is_of_one_moment(life, audit):
    held = audit(job=Job(on_progress=lambda _: life.remember("Meanwhile.")))
    assert len(held["memories"]) == held["audit"]["counts"]["memories"] < life.memories.count() + 1
    assert len(held["history"]) == held["audit"]["counts"]["history"]


def test_the_wheel_holds_the_page_and_the_font_with_its_licence(tmp_path, monkeypatch):
    backend = pytest.importorskip("hatchling.build")
    monkeypatch.chdir(Path(__file__).parents[2])
    with ZipFile(tmp_path / backend.build_wheel(str(tmp_path))) as wheel:
        assert wheel.read("keepsake/reports/page.html").startswith(b"<!doctype html>")
        assert wheel.read("keepsake/reports/font/DejaVuSans.ttf").startswith(b"\0\1\0\0")
        assert b"Permission is hereby granted" in wheel.read("keepsake/reports/font/LICENSE")
