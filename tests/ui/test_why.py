import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from keepsake import Answer, explaining
from keepsake.ui.chat.why import ROWS_AT_FIRST
from tests.explained import cited, declined, general, hit, script
from tests.ui.driver import HOSTILE
from tests.ui.test_erasing import traces
from tests.ui.test_indexer import record_calls

QUESTION = "Who has the spare key?"


@pytest.fixture
def hits(life):
    key, boiler, dinner = life.memories.all()
    return hit(key, "with Odile"), hit(boiler, "2,150 pounds"), hit(dinner)


@pytest.fixture
def reply(ui, monkeypatch):
    def reply(answer):
        script(monkeypatch, answer)
        ui.say(QUESTION)
        return ui.shell.chat.transcript.views[-1]

    return reply


def marked(ui):
    (selection,) = ui.shell.memories.detail.form.text.extraSelections()
    return selection.cursor.selectedText()


def test_sources_come_before_the_first_word_and_give_way_to_citations(ui, hits, monkeypatch):
    go_on, transcript = threading.Event(), ui.shell.chat.transcript
    script(monkeypatch, cited(*hits), meanwhile=lambda: go_on.wait(20))
    ui.say(QUESTION, settle=False)
    ui.until(lambda: "Reading 1 memory…" in ui.texts(transcript.live))
    (chip,) = ui.visible(QPushButton, "citation")
    assert (chip.text(), transcript.live.reply.toPlainText()) == ("Key · 5 Mar 2024", "")
    go_on.set()
    ui.settle()
    assert ui.visible(QWidget, "beingRead") == []
    assert ui.visible(QPushButton, "citation") == transcript.views[0].chips


def test_only_general_knowledge_is_marked_so(ui, reply, hits):
    assert explaining.GENERAL in ui.texts(reply(general()))
    assert explaining.GENERAL not in ui.texts(reply(cited(*hits)))


def test_the_nearest_memories_are_no_citations_and_open(ui, reply, hits):
    view = reply(declined(*hits[1:]))
    assert (explaining.NEAREST in ui.texts(view), view.chips, view.thumbs) == (True, [], {})
    boiler, _ = ui.visible(QPushButton, "nearest")
    assert "not an answer" in boiler.accessibleName()
    ui.click(boiler)
    assert marked(ui) == "2,150 pounds"


def test_why_tells_the_reason_the_budgets_and_the_figures(ui, reply, hits):
    view = reply(cited(*hits))
    assert view.card is None
    ui.click("why")
    assert {
        *("One memory says so.", "Memories: 3 retrieved, 1 read", "Search", "38 ms", "1.2 s"),
        *("First word", "900 ms", "212 tokens", "Written by Tiny"),
    } <= set(ui.texts(view.card))
    first, second, _ = (set(ui.texts(one)) for one in view.card.rows)
    assert {"1", "with Odile", "Cited", "Best sentence", "17 tokens"} <= first
    assert second == {"2", "Quote · 1 Feb 2024", "2,150 pounds", "Nothing"}
    assert view.card.rows[0].accessibleName() == (
        "Rank 1: Key · 5 Mar 2024. Budget: Best sentence · 17 tokens · cited"
    )
    ui.click("why")
    assert not view.card.isVisible()


def test_why_is_worked_by_keyboard_and_unfolds(ui, reply, hits):
    view = reply(cited(hits[0], *[hits[2]] * (ROWS_AT_FIRST - 1), hits[1]))
    reply(general())
    view.why.setFocus()
    ui.press(Qt.Key.Key_Space)
    assert len(ui.visible(QPushButton, "considered")) == ROWS_AT_FIRST
    for _ in range(ROWS_AT_FIRST + 1):
        ui.press(Qt.Key.Key_Tab)
    assert ui.window.focusWidget().text() == "Show 1 more"
    ui.press(Qt.Key.Key_Space)
    ui.press(Qt.Key.Key_Space)
    assert marked(ui) == "2,150 pounds"


def test_the_card_comes_into_view_and_is_not_squeezed_in_a_small_window(ui, reply, hits):
    view = reply(replace(cited(*hits), citations=hits))
    ui.click("why")
    ui.click("why")
    ui.window.resize(ui.window.minimumSize())
    ui.settle()
    ui.click("why")
    ui.until(lambda: view.card.visibleRegion().boundingRect() == view.card.rect())
    assert view.card.height() == view.card.heightForWidth(view.card.width())


def test_an_open_card_stays_open_and_lets_go_of_what_is_erased(ui, life, reply, hits):
    reply(declined(*hits))
    ui.click("why")
    life.erasures.erase(life.erasures.preview(hits[2].memory.id))
    ui.until(lambda: len(ui.visible(QPushButton, "considered")) == 2)
    ui.until(lambda: not traces(ui.window, "noodle"))


def test_a_reply_from_before_explanations_were_kept_claims_nothing(ui, reply):
    view = reply(Answer("", "Hello."))
    ui.click("why")
    assert ui.texts(view.card) == ["No reason was kept for this reply."]


def test_text_stays_text(ui, life, reply):
    view = reply(general(hit(life.remember(HOSTILE)), model=HOSTILE))
    ui.click("why")
    assert {HOSTILE, f"Written by {HOSTILE}"} <= set(ui.texts(view.card))
    labels = view.card.findChildren(QLabel)
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}
    assert not any("<img" in label.toolTip() for label in labels)


@pytest.mark.parametrize("sign", ["comes back", "writes"])
def test_a_model_that_arrives_later_is_warmed_once(launch, life, monkeypatch, sign):
    on_disk, warmed = [], record_calls(monkeypatch, life, "warm")
    monkeypatch.setattr(life.models, "ready", lambda role: bool(on_disk))
    monkeypatch.setattr(life.models, "loaded", lambda role: bool(warmed))
    (ui := launch(life)).settle()
    assert warmed == []
    on_disk.append("chat")
    for _ in range(2):
        if sign == "writes":
            ui.shell.chat.composer.take_draft()
            ui.type(ui.shell.chat.composer.box, "Who")
            ui.settle()
        else:
            ui.click("memories")
            ui.click("chat")
    assert [use for use, _ in warmed] == ["chat"]
