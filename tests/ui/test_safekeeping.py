import pytest

from keepsake import Vault
from tests.ui.test_audit import choose_file
from tests.ui.test_lock import PASSPHRASE, fill

pytestmark = pytest.mark.usefixtures("fake_models")


@pytest.fixture
def settings(ui):
    ui.click("settings")
    return ui.shell.settings


def restore(ui, file, passphrase=""):
    ui.click("restore")
    choose_file(ui, file)
    fill(ui, passphrase=passphrase)
    ui.click("confirm")
    lines = ui.texts(ui.dialog())
    ui.click("cancel")
    return lines


def test_a_backup_is_made_and_restored(ui, life, settings, tmp_path):
    ui.click("backUp")
    choose_file(ui, tmp_path / "mine")
    assert ui.shell.toast.label.text() == "Saved mine.keepsake, with 3 memories, not encrypted."
    life.remember("Since the backup")
    assert "The backup is restored" in restore(ui, tmp_path / "mine.keepsake")
    assert ui.vault.memories.count() == 3


def test_a_locked_backup_needs_its_passphrase(ui, settings, tmp_path):
    with Vault(tmp_path / "other", passphrase=PASSPHRASE) as other:
        other.remember("From the other computer")
        file = other.backups.create(tmp_path / "other.keepsake").file
    assert "The backup is locked, and needs its own passphrase." in restore(ui, file)
    assert ui.vault.memories.count() == 3
    restore(ui, file, PASSPHRASE)
    assert (ui.vault.memories.count(), ui.shell.has_lock) == (1, True)


def test_what_is_no_backup_changes_nothing(ui, settings, jsonl):
    assert "Nothing was restored" in restore(ui, jsonl("Text", name="no.keepsake"))
    assert ui.vault.memories.count() == 3


def test_a_damaged_vault_offers_to_restore(launch, life, tmp_path):
    file = life.backups.create(tmp_path / "mine.keepsake").file
    life.close()
    (life.folder / "keepsake.db").write_bytes(b"rubbish" * 1000)
    ui = launch(folder=life.folder)
    restore(ui, file)
    assert ui.vault.memories.count() == 3


@pytest.mark.parametrize("way", range(3))
def test_an_export_warns_that_it_is_not_encrypted(ui, settings, tmp_path, way):
    (folder := tmp_path / "out").mkdir()
    settings.export.menu().actions()[way].trigger()
    assert "An export is not encrypted" in ui.texts(ui.dialog())
    ui.click("confirm")
    choose_file(ui, folder if way == 2 else folder / "mine")
    files = [file for file in folder.rglob("*") if file.is_file()]
    assert {file.suffix for file in files} == {".md" if way else ".jsonl"}
    assert any("Odile" in file.read_text() for file in files)


def test_the_check_lists_its_findings_with_the_repairs_first(ui, life, settings):
    (life.folder / "keepsake.db").chmod(0o644)
    ui.click("check")
    title, _, first, *rest = ui.texts(ui.dialog())
    assert (title, first) == ("The vault is repaired", "Permissions: repaired")
    assert "Database" in rest
