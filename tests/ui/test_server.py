import pytest
from PySide6.QtWidgets import QDialog, QLabel

from keepsake import Vault
from keepsake.models import Models
from keepsake.ui.chat.page import UNKEPT, UNKEPT_BUT_SENT
from tests.models.loopback_server import serving
from tests.ui.driver import HOSTILE


@pytest.fixture
def server():
    with serving() as server:
        yield server


@pytest.fixture
def ui(launch, tmp_path, monkeypatch):
    monkeypatch.setenv("KEEPSAKE_MODELS", str(tmp_path / "models"))
    monkeypatch.delenv("KEEPSAKE_CHAT_MODEL")
    driver = launch(Vault(tmp_path / "bare"))
    driver.click("settings")
    return driver


def set_up(ui, address):
    ui.pick(ui.shell.settings.chat_model.other.menu(), "Your own server…")
    dialog = ui.dialog()
    dialog.address.setText(address)
    return dialog


def use(ui, server):
    set_up(ui, server.host)
    ui.click("listModels")
    ui.click("confirm")


def test_a_server_is_set_up_tested_and_left(ui, server):
    server.key, server.models = "sesame", [{"id": "small"}, {"id": HOSTILE}]
    section, models = ui.shell.settings.chat_model, ui.vault.models
    dialog = set_up(ui, server.host)
    assert f"Sent to {server.host}" in dialog.disclosure.text()
    ui.click("listModels")
    dialog.models.actions()[1].trigger()
    ui.click("confirm")
    assert ("needs a key" in dialog.error.label.text(), models.server()) == (True, None)
    dialog.key.setText("sesame")
    ui.click("confirm")
    assert ui.visible(QDialog) == []
    assert (models.server().model, models.server().upkeep) == (HOSTILE, False)
    ui.click(section.options.buttons[server.address])
    assert section.options.buttons[server.address].isChecked()
    assert section.server.disclosure.text() == models.server().disclosure
    assert section.download.isVisible()
    assert "stay on this computer" not in ui.shell.settings.privacy.text()
    ui.click("testServer")
    assert section.server.passed.isVisible()
    server.stop()
    ui.click("testServer")
    assert "cannot be reached" in section.server.failed.label.text()
    ui.click("leaveServer")
    assert (models.server(), section.server.isVisible()) == (None, False)
    assert section.options.buttons[None].isChecked()
    assert "stay on this computer" in ui.shell.settings.privacy.text()


def test_upkeep_is_allowed_without_typing_the_key_again(ui, server):
    server.key = "sesame"
    ui.vault.models.servers.use(server.host, key="sesame")
    ui.shell.settings.chat_model.refresh()
    ui.settle()
    ui.click("changeServer")
    dialog = ui.dialog()
    assert (dialog.key.text(), dialog.key.placeholderText()) == ("", "The saved key")
    dialog.upkeep.click()
    assert "Upkeep also sends" in dialog.disclosure.text()
    ui.click("confirm")
    assert ui.vault.models.server().upkeep
    assert not ui.shell.settings.chat_model.download.isVisible()


def test_an_unencrypted_address_is_called_so_before_anything_is_sent(ui):
    dialog = set_up(ui, "box.example:8080")
    assert (dialog.warning.isVisible(), "unencrypted" in dialog.warning.label.text()) == (True,) * 2
    dialog.address.setText("https://box.example")
    assert not dialog.warning.isVisible()


def test_cancelling_while_the_server_is_silent_chooses_nothing(ui, server):
    server.reply = [None]
    dialog = set_up(ui, server.host)
    ui.click("listModels")
    ui.click("confirm", settle=False)
    ui.until(server.waiting.is_set)
    ui.click(dialog.cancel)
    ui.until(server.hung_up.is_set)
    assert ui.vault.models.server() is None


def test_a_damaged_setting_has_a_way_out(ui, server):
    use(ui, server)
    section = ui.shell.settings.chat_model
    ui.vault.models.servers.file.write_text("{")
    section.refresh()
    ui.settle()
    ui.click(section.error.button)
    assert (ui.vault.models.server(), section.error.isVisible()) == (None, False)


def test_the_chat_says_where_messages_go_whoever_chose_it(ui, server):
    ui.click("chat")
    assert ui.visible(QLabel, "serverNotice") == []
    chosen = Models().servers.use(server.host)
    ui.until(lambda: chosen.notice in ui.texts(ui.shell.chat))
    ui.click("goOffTheRecord")
    assert [label.text() for label in ui.visible(QLabel, "serverNotice")] == [chosen.notice]


def test_no_promise_of_privacy_overlooks_the_server(ui, server):
    ui.click("goOffTheRecord")
    assert UNKEPT in ui.texts(ui.shell.chat)
    Models().servers.use(server.host)
    ui.until(lambda: UNKEPT_BUT_SENT in ui.texts(ui.shell.chat))
    ui.vault.models.servers.file.unlink()
    ui.until(lambda: UNKEPT in ui.texts(ui.shell.chat))
    welcome = " ".join(label.text() for label in ui.shell.welcome.findChildren(QLabel))
    assert "on this computer,\nunless you choose your own server" in welcome


def test_a_message_for_a_dead_server_comes_back(ui, server):
    use(ui, server)
    server.stop()
    ui.click("goOffTheRecord")
    ui.say("Hello!")
    assert "cannot be reached" in ui.shell.chat.error.label.text()
    assert ui.shell.chat.composer.box.toPlainText() == "Hello!"
