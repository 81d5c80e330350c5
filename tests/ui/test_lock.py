import threading
import traceback

import keyring
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLabel, QLineEdit, QPushButton, QWidget

from keepsake import Lock, Vault
from keepsake.errors import VaultError
from keepsake.records import STAGES
from keepsake.store import keys
from keepsake.ui.tasks import Lane
from tests.disk import holding
from tests.store.test_locking import KeyringInMemory
from tests.ui.media import recording
from tests.ui.test_erasing import traces

PASSPHRASE, OTHER = "copper kettle on monday", "seven green umbrellas"

pytestmark = pytest.mark.usefixtures("fake_models")


@pytest.fixture(autouse=True)
def ring(monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", ring := KeyringInMemory())
    return ring


@pytest.fixture(autouse=True)
def derived_elsewhere(monkeypatch):
    """In no test here does the window derive a key on its own thread."""
    connect, offenders = keys._connect, []

    def watched(*arguments):
        if threading.current_thread() is threading.main_thread():
            stack = traceback.extract_stack()
            offenders.extend(f.name for f in stack if "keepsake/ui/" in f.filename)
        return connect(*arguments)

    monkeypatch.setattr(keys, "_connect", watched)
    yield
    assert offenders == []


@pytest.fixture
def recovery_key(life):
    life.close()
    return life.lock.set(PASSPHRASE)


@pytest.fixture
def locked(launch, life, recovery_key):
    return launch(folder=life.folder)


@pytest.fixture
def unlocked(locked):
    unlock(locked)
    return locked


def fill(ui, **texts):
    for name, text in texts.items():
        (field,) = ui.visible(QLineEdit, name)
        field.setText(text)


def choose(ui, passphrase, button="confirm"):
    fill(ui, newPassphrase=passphrase, againPassphrase=passphrase)
    ui.click(button)


def unlock(ui, secret=PASSPHRASE):
    fill(ui, passphrase=secret)
    ui.click("unlock")


def take_recovery_key(ui):
    dialog = ui.dialog()
    key = dialog.findChild(QLabel, "recoveryKey").text()
    ui.qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    ui.click(dialog.kept)
    ui.click("cancel", dialog)
    return key


def go_idle(ui):
    ui.shell.idle.last_input -= 60 * ui.shell.idle.minutes
    ui.until(lambda: ui.window.door.is_covered)


def test_the_first_run_offers_a_passphrase_and_shows_the_recovery_key(launch, vault):
    vault.close()
    ui = launch(folder=vault.folder)
    choose(ui, "short", "lockVault")
    fill(ui, newPassphrase=PASSPHRASE, againPassphrase=OTHER)
    ui.click("lockVault")
    assert ("The two passphrases differ." in ui.texts(), vault.lock.is_set) == (True, False)
    choose(ui, PASSPHRASE, "lockVault")
    key = take_recovery_key(ui)
    assert (vault.lock.opens(key), ui.shell.welcome.isVisible()) == (True, True)
    assert traces(ui.window, key.lower()) == traces(ui.window, PASSPHRASE) == []


def test_the_offer_can_be_skipped_and_is_not_made_again(launch, vault):
    ui = launch(folder=vault.folder)
    ui.click("skipPassphrase")
    ui.click("trySample")
    assert (ui.vault.is_demo, ui.shell.isVisible()) == (True, True)
    ui.click("leaveSample")
    assert (ui.shell.welcome.isVisible(), vault.lock.is_set) == (True, False)


def test_a_locked_vault_opens_only_to_its_passphrase(locked):
    for wrong in ("", OTHER):
        unlock(locked, wrong)
        assert locked.vault is None
    assert locked.visible(QWidget, "unlockError")
    unlock(locked)
    assert (locked.vault.memories.count(), locked.shell.chat.isVisible()) == (3, True)
    assert locked.shell.chat.composer.box.hasFocus()


def test_the_recovery_key_leads_to_a_new_passphrase(locked, recovery_key):
    locked.click("useRecoveryKey")
    unlock(locked, recovery_key)
    choose(locked, OTHER)
    assert [Lock().opens(each) for each in (PASSPHRASE, OTHER)] == [False, True]


def test_lock_now_closes_the_vault_whatever_else_would_open_it(locked, ring, monkeypatch):
    ui = locked
    ui.click(ui.window.door.gate.remember)
    unlock(ui)
    assert ring.entries
    monkeypatch.setenv("KEEPSAKE_PASSPHRASE", PASSPHRASE)
    ui.shell.chat.composer.box.setPlainText("Half a thought")
    ui.click("memories")
    ui.open_row(0)
    ui.shell.memories.detail.form.title.setText("Edited")
    vault = ui.vault
    ui.press(Qt.Key.Key_L, Qt.KeyboardModifier.ControlModifier)
    unlock(ui, "")
    assert (ui.vault, vault._database.key, traces(ui.window, "odile")) == (None, None, [])
    with pytest.raises(VaultError):
        vault.memories.count()
    # Watching and the schedule have ended, or these would wait behind them.
    for lane in (Lane.WATCH, Lane.SCHEDULE):
        ui.window.tasks.run(lane, ui.window, lambda: None).result(20)
    unlock(ui)
    assert next(ui.vault.memories.all()).title == "Edited"
    assert (ui.shell.place, ui.shell.chat.composer.box.toPlainText()) == (
        "memories",
        "Half a thought",
    )


def test_an_edit_that_cannot_be_saved_is_hidden_rather_than_lost(unlocked):
    ui = unlocked
    ui.click("memories")
    ui.open_row(0)
    ui.shell.memories.detail.form.time.setText("no date")
    ui.click("lockNow")
    assert "The vault stays open, as an edit in Memories cannot be saved." in ui.texts()
    unlock(ui)
    assert ui.shell.memories.detail.form.time.text() == "no date"


def test_an_idle_window_hides_with_its_dialogs_while_work_goes_on(unlocked, jsonl):
    ui = unlocked
    ui.shell.chat.composer.box.setPlainText("Half a thought")
    ui.click("memories")
    ui.open_row(0)
    ui.shell.memories.detail.form.title.setText("Not saved")
    ui.shell.eraser.choose_text("Odile")
    go_idle(ui)
    ui.shell.importer.start([str(jsonl("Later", name="later.jsonl"))])
    ui.shell.eraser.show_receipts()
    ui.press(Qt.Key.Key_1, Qt.KeyboardModifier.ControlModifier)
    unlock(ui, OTHER)
    assert (ui.visible(QDialog), ui.shell.isVisible()) == ([], False)
    assert ui.vault.memories.count() == 4
    unlock(ui)
    titles = {dialog.heading.text() for dialog in ui.visible(QDialog)}
    assert titles == {"Erase by text", "Receipts", "Which of these is you?"}
    assert ui.shell.memories.detail.form.unsaved() == {"title": "Not saved"}
    assert ui.shell.chat.composer.box.toPlainText() == "Half a thought"


def test_an_idle_window_stops_playing(unlocked, tmp_path):
    ui = unlocked
    (path := tmp_path / "memo.m4a").write_bytes(recording(60))
    ui.vault.import_paths(path, defer=STAGES)
    player = ui.cite(next(m for m in ui.vault.memories.all() if m.kind == "audio")).media.player
    ui.until(player.slider.maximum)
    ui.click("play")
    ui.until(lambda: player.playing)
    go_idle(ui)
    assert not player.playing


def test_settings_lock_an_existing_vault_once_nothing_else_has_it_open(ui, life):
    def set_passphrase():
        ui.click("setPassphrase")
        choose(ui, PASSPHRASE)

    ui.click("settings")
    assert ui.shell.idle.minutes == 0
    with Vault():
        set_passphrase()
    assert any("another program" in text for text in ui.texts(ui.dialog()))
    ui.click("cancel")
    set_passphrase()
    assert life.lock.opens(take_recovery_key(ui))
    assert (ui.vault.memories.count(), holding(life.folder, "Odile")) == (3, [])


def test_settings_change_each_part_of_the_lock(unlocked, recovery_key, ring):
    def confirm_with(passphrase):
        fill(ui, passphrase=passphrase)
        ui.click("confirm")

    ui, lock = unlocked, Lock()
    ui.click("settings")
    settings = ui.shell.settings.lock
    settings.minutes.setValue(3)
    ui.until(lambda: ui.shell.idle.minutes == 3)
    ui.click(settings.hides)
    assert ui.shell.idle.minutes == 0

    ui.click("changePassphrase")
    choose(ui, OTHER)
    assert ui.visible(QWidget, "passphraseError")
    confirm_with(PASSPHRASE)
    ui.click("newRecoveryKey")
    confirm_with(OTHER)
    assert (lock.opens(take_recovery_key(ui)), lock.opens(recovery_key)) == (True, False)

    ui.click(settings.keyring)
    confirm_with(OTHER)
    assert (settings.keyring.isChecked(), len(ring.entries)) == (True, 1)
    ui.click(settings.keyring)
    assert (settings.keyring.isChecked(), ring.entries) == (False, {})

    ui.click("removeLock")
    confirm_with(OTHER)
    assert (lock.is_set, ui.vault.memories.count()) == (False, 3)
    assert ui.visible(QPushButton, "lockNow") == []
