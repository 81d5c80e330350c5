import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLineEdit, QPushButton

from keepsake.errors import ModelError, VaultError
from keepsake.ui.chat.transcript import TURNS_AT_A_TIME
from tests.ui.conftest import LIFE

QUESTION = "Who has the spare key?"
REPLY = "The spare key is with __Odile__ at number 14."


@pytest.fixture
def chat(ui):
    return ui.shell.chat


@pytest.fixture
def answered(ui, chat, life):
    life.models.language_model.enqueue(REPLY)
    ui.say(QUESTION)
    return chat.transcript.views[0]


@pytest.fixture
def halfway(ui, chat, life, monkeypatch):
    """A reply that has shown its first words, and goes on when the returned event is set."""
    go_on, send = threading.Event(), life.chats.send

    def slowly(conversation_id, message, *, on_text, job, **rest):
        job.notice("Using the processor.")
        return send(
            conversation_id,
            message,
            job=job,
            on_text=lambda text: (on_text(text), go_on.wait(20)),
            **rest,
        )

    monkeypatch.setattr(life.chats, "send", slowly)
    life.models.language_model.enqueue(REPLY)
    ui.say(QUESTION, settle=False)
    ui.until(lambda: chat.transcript.live.reply.toPlainText())
    yield go_on
    go_on.set()


def titles(ui):
    view = ui.shell.conversations.list
    return [view.item(row).text() for row in range(view.count())]


def test_enter_sends_and_shift_enter_breaks_the_line(ui, chat, life):
    life.models.language_model.enqueue("Noted.")
    ui.type(chat.composer.box, "I planted bulbs")
    ui.press(Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    ui.type(chat.composer.box, "by the shed")
    ui.press(Qt.Key.Key_Return)
    (turn,) = life.chats.turns(chat.conversation_id)
    assert turn.answer.question == "I planted bulbs\nby the shed"
    assert chat.composer.box.toPlainText() == ""


def test_a_reply_is_rendered_and_copied_as_written(ui, answered):
    assert answered.reply.toPlainText() == REPLY.replace("_", "")
    ui.click("copy")
    assert QGuiApplication.clipboard().text() == REPLY


def test_a_citation_opens_its_memory_and_an_edit_marks_the_turn(ui, chat, answered):
    assert answered.remark.isHidden()
    ui.click(answered.chips[0])
    text = ui.shell.memories.detail.form.text
    assert text.isVisible()
    assert text.extraSelections()[0].cursor.selectedText() == LIFE[0]["text"]
    text.setPlainText("The spare key is with Bram.")
    ui.click("chat")
    assert "has changed since" in chat.transcript.views[0].remark.text()


def test_a_thumb_rates_the_answer_and_a_second_press_takes_it_back(ui, chat, life, answered):
    for thumb, expected in [("approve", 1), ("rebut", -1), ("rebut", 0)]:
        ui.click(thumb)
        (turn,) = life.chats.turns(chat.conversation_id)
        assert turn.feedback == expected
        assert all(each.isChecked() == (at == expected) for at, each in answered.thumbs.items())
    assert chat.transcript.views == [answered]
    ui.click(answered.chips[0])
    ui.click("past")
    history = ui.shell.memories.detail.history.toPlainText()
    assert (
        history.index("taken back") < history.index("marked wrong") < history.index("marked right")
    )


def test_a_rating_shows_when_its_conversation_is_opened_again(ui, chat, answered):
    ui.click("rebut")
    ui.shell.open_chat(chat.conversation_id)
    ui.settle()
    assert chat.transcript.views[0].thumbs[-1].isChecked()


def test_a_rating_that_is_not_stored_is_not_shown(ui, life, answered, monkeypatch):
    def full(*_):
        raise VaultError("The disk is full.")

    monkeypatch.setattr(life.chats, "rate", full)
    ui.click("approve")
    assert not answered.thumbs[1].isChecked()
    assert ui.shell.toast.label.text() == "The disk is full."


def test_an_answer_without_citations_has_no_thumbs(ui, chat):
    ui.say("Hello")
    assert chat.transcript.views[0].turn.answer.citations == ()
    assert ui.visible(QPushButton, "approve") == []


def test_a_reply_streams_once_with_its_notice(ui, chat, halfway):
    ui.until(lambda: titles(ui) == [QUESTION])
    assert chat.transcript.live.isVisible()
    assert chat.transcript.views == []
    halfway.set()
    ui.settle()
    assert (len(chat.transcript.views), chat.transcript.live.isVisible()) == (1, False)
    assert chat.notice.isVisible()


def test_stop_ends_the_reply(ui, chat, halfway):
    ui.click("send", settle=False)
    halfway.set()
    ui.settle()
    assert chat.transcript.views[0].remark.text() == "Stopped"
    assert not chat.replying


def test_a_reply_stays_in_its_own_conversation(ui, chat, halfway):
    ui.click("newChat", settle=False)
    halfway.set()
    ui.settle()
    assert (chat.conversation_id, chat.transcript.views) == (None, [])
    view = ui.shell.conversations.list
    view.itemClicked.emit(view.item(0))
    ui.settle()
    assert chat.transcript.views[0].turn.answer.text == REPLY


def test_an_error_is_shown_in_place_and_gives_the_message_back(ui, chat, life, monkeypatch):
    def offline(*_, **__):
        raise ModelError("The model could not be downloaded.")

    monkeypatch.setattr(life.models, "chat", offline)
    ui.say(QUESTION)
    assert chat.error.label.text() == "The model could not be downloaded."
    assert chat.composer.box.toPlainText() == QUESTION
    ui.click(chat.error.button)
    assert ui.shell.settings.isVisible()


def test_renames_and_deletes_a_conversation(ui, chat, life, answered):
    ui.shell.conversations.rename()
    ui.dialog().findChild(QLineEdit).setText("Keys")
    ui.click("confirm")
    assert titles(ui) == ["Keys"]
    ui.shell.conversations.delete()
    ui.click("confirm")
    assert titles(ui) == life.chats.all() == []
    assert not chat.transcript.isVisible()


def test_a_long_conversation_opens_at_its_end_and_shows_the_rest_on_request(ui, chat, life):
    conversation = life.chats.start()
    for number in range(TURNS_AT_A_TIME + 3):
        life.models.language_model.enqueue("Noted.")
        life.chats.send(conversation.id, f"I planted {number} bulbs.")
    ui.shell.open_chat(conversation.id)
    ui.settle()
    assert len(chat.transcript.views) == TURNS_AT_A_TIME
    ui.until(lambda: not chat.transcript.views[-1].visibleRegion().isEmpty())
    ui.click("earlier")
    assert len(chat.transcript.views) == TURNS_AT_A_TIME + 3


@pytest.mark.real_model
def test_chats_with_the_real_model(launch, real_vault):
    real_vault.remember("The spare key is in the garden shed.")
    ui = launch(real_vault)
    ui.say("Where is the spare key?", settle=False)
    ui.until(lambda: not ui.shell.chat.replying, seconds=900)
    (view,) = ui.shell.chat.transcript.views
    assert "shed" in view.reply.toPlainText()
    assert "garden shed" in ui.visible(QPushButton, "citation")[0].toolTip()
    view.why.click()
    assert {"First word", "In all"} <= set(ui.texts(view.card))
