"""Imported text, and replies that it may have steered, stay text wherever they are shown."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QTextDocument
from PySide6.QtWidgets import QAbstractButton, QLabel, QWidget

from keepsake.records import Conflict
from keepsake.ui.chat.markdown import Prose
from tests.ui.driver import HOSTILE


def formats(document):
    """The character format of each run of text."""
    block = document.begin()
    while block.isValid():
        yield from (run.format for run in block.textFormats())
        block = block.next()


def assert_inert(window):
    for label in window.findChildren(QLabel):
        assert label.textFormat() == Qt.TextFormat.PlainText
    for button in window.findChildren(QAbstractButton):
        assert "&" not in button.text().replace("&&", "")
    for widget in window.findChildren(QWidget):
        assert "<img" not in widget.toolTip()
        assert "<b>" not in widget.toolTip()
        for action in widget.actions():
            assert "Jerry" not in action.text() or "Tom && Jerry" in action.text()
    for document in window.findChildren(QTextDocument):
        assert not any(each.isImageFormat() for each in formats(document))


def test_every_screen_shows_markup_as_it_was_written(launch, vault, jsonl):
    record = dict.fromkeys(["title", "author", "thread", "place"], HOSTILE)
    record |= {"text": f"Odile drew the cartoon {HOSTILE}", "tags": [HOSTILE], "kind": "message"}
    vault.import_paths([jsonl(record, name="Tom & Jerry.jsonl")], defer=["vectors"])
    vault.me.set([f"{HOSTILE} junior"])
    vault.models.language_model.enqueue(f"Odile drew the cartoon {HOSTILE}")
    ui = launch(vault)
    ui.say(f"Who drew the cartoon {HOSTILE}?")
    (turn,) = ui.shell.chat.transcript.views
    assert HOSTILE in turn.question.toPlainText()
    assert "<b>Tom & Jerry</b> <img" in turn.reply.toPlainText()
    assert "<img" not in ui.shell.conversations.list.item(0).toolTip()
    ui.shell.conversations.delete()
    assert_inert(ui.window)
    ui.click("cancel")

    ui.click(turn.chips[0])
    page = ui.shell.memories
    page.detail.form.title.setText(f"{HOSTILE} again")
    ui.click("save")
    ui.click("past")
    assert f"{HOSTILE} again" in page.detail.history.toPlainText()
    ui.pick(page.filters.tag.menu(), HOSTILE.replace("&", "&&"))
    ui.pick(page.filters.place.menu(), HOSTILE.replace("&", "&&"))
    for place in ("topics", "sources", "settings", "editNames"):
        ui.click(place)
    assert_inert(ui.window)


def test_facts_conflicts_and_changes_show_markup_as_it_was_written(launch, moved, monkeypatch):
    run = moved.upkeep.run()
    fact, change = moved.facts.all()[0], moved.upkeep.changes(run.id)[0]
    texts = dict.fromkeys(["subject", "attribute", "value", "reason"], HOSTILE)
    fact = replace(fact, **texts, sources=(replace(fact.sources[0], text=HOSTILE),))
    rival = replace(fact, id=0, status="minority")
    change = replace(change, **dict.fromkeys(["before", "after", "reason", "about"], HOSTILE))
    monkeypatch.setattr(moved.facts, "all", lambda: [fact, rival])
    monkeypatch.setattr(moved.facts, "conflicts", lambda: [Conflict(fact, rival)])
    monkeypatch.setattr(moved.upkeep, "changes", lambda *_, **__: [change])
    ui = launch(moved)
    ui.click("upkeep")
    ui.click("review")
    assert {HOSTILE, f"“{HOSTILE}”", f"{HOSTILE}  →  {HOSTILE}"} <= {*ui.texts()}
    ui.click("about")
    assert ui.shell.about.people.item(0).text() == HOSTILE
    ui.click(ui.visible(QAbstractButton, "correctFact")[0])
    assert any(HOSTILE in text for text in ui.texts(ui.dialog()))
    assert_inert(ui.window)


@pytest.mark.parametrize(
    "reply",
    [
        "![x](pixel.png)",
        "![x][a]\n\n[a]: pixel.png",
        "[x](file:///notes.txt)",
        "[x](javascript:alert(1))",
        "<file:///notes.txt>",
        '<a href="https://example.com">x</a> <img src="pixel.png">',
    ],
)
def test_a_reply_gets_no_image_and_no_link_outside_the_allowlist(qtbot, reply):
    prose = Prose("Reply")
    qtbot.addWidget(prose)
    prose.set_markdown(reply)
    assert prose.toPlainText()
    assert not any(each.isImageFormat() or each.isAnchor() for each in formats(prose.document()))


def test_a_link_shows_its_address_and_opens_only_when_confirmed(ui, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    reply = ui.shell.chat.transcript.live.reply
    reply.set_markdown("[your bank](https://example.com/?secret=14)")
    (link,) = (each.anchorHref() for each in formats(reply.document()) if each.isAnchor())
    reply.anchorClicked.emit(QUrl(link))
    assert link in [label.text() for label in ui.dialog().findChildren(QLabel)]
    assert opened == []
    ui.click("confirm")
    assert opened == [QUrl("https://example.com/?secret=14")]
