import threading

import pytest
from PySide6.QtWidgets import QPushButton, QWidget

from keepsake.errors import KeepsakeError
from tests.disk import holding
from tests.ui.test_erasing import traces


@pytest.fixture
def chat(ui, life):
    ui.shell.chat.composer.box.setPlainText("A draft from before")
    ui.click("goOffTheRecord")
    life.models.language_model.enqueue("Odile has the spare key.")
    ui.say("Where is the spare key, for the zeppelin?")
    return ui.shell.chat


def test_it_is_marked_and_answers_but_takes_no_rating_or_file(ui, life, chat, jsonl):
    (turn,) = chat.transcript.views
    assert ui.visible(QWidget, "offTheRecord")
    assert (len(turn.chips), turn.thumbs, ui.visible(QPushButton, "attach")) == (1, {}, [])
    chat.composer.attach([str(jsonl("A file", name="file.jsonl"))])
    assert (chat.composer.attachments, chat.error.isVisible()) == ([], True)
    assert (life.chats.all(), holding(life.folder, "zeppelin")) == ([], [])


@pytest.mark.parametrize("way_out", ["endOffTheRecord", "newChat", "topics"])
def test_it_is_gone_when_left_and_the_earlier_draft_is_back(ui, life, chat, way_out):
    conversation = chat.conversation_id
    chat.composer.box.setPlainText("More on the zeppelin")
    ui.click(way_out)
    assert (life.chats.turns(conversation), traces(ui.window, "zeppelin")) == ([], [])
    ui.click("chat")
    assert chat.composer.box.toPlainText() == "A draft from before"
    assert ui.visible(QWidget, "offTheRecord") == []


def test_looking_at_a_citation_is_not_leaving(ui, chat):
    ui.click(chat.transcript.views[0].chips[0])
    ui.click("chat")
    assert (chat.off_the_record, len(chat.transcript.views)) == (True, 1)


def test_a_message_that_fails_after_leaving_is_not_given_back(ui, life, chat, monkeypatch):
    def fail(*_, **__):
        left.wait()
        raise KeepsakeError("No reply.")

    left = threading.Event()
    monkeypatch.setattr(life.chats, "send", fail)
    ui.say("More on the zeppelin", settle=False)
    ui.click("newChat", settle=False)
    left.set()
    ui.settle()
    assert traces(ui.window, "zeppelin") == []
