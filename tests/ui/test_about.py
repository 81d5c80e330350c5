from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from keepsake.ui.about.facts import FactView, QuoteView
from tests.ui.driver import HOSTILE
from tests.ui.test_hostile_text import assert_inert


@pytest.fixture
def ui(launch, moved):
    moved.upkeep.run()
    driver = launch(moved)
    driver.click("about")
    return driver


def shown(ui):
    views = ui.visible(FactView)
    views.sort(key=lambda view: view.mapTo(ui.window, view.rect().topLeft()).y())
    return {view.value.text(): view for view in views}


def people(ui):
    listed = ui.shell.about.people
    return [listed.item(row).text() for row in range(listed.count())]


def search(ui, text):
    ui.shell.about.search.setText(text)
    ui.until(lambda: not ui.shell.about._debounce.isActive())
    ui.settle()


def home(vault):
    return [fact.value for fact in vault.facts.current() if fact.subject == "me"]


def test_the_empty_page_runs_upkeep_and_fills(launch, moved):
    ui = launch(moved)
    ui.click("about")
    empty = ui.shell.about.empty
    assert empty.button.text() == "Run upkeep now"
    ui.click(empty.button)
    assert "Porto" in shown(ui)
    assert empty.isHidden()


def test_my_own_facts_come_first_with_their_history(ui):
    assert people(ui) == ["Me", "Ana"]
    assert [(value, view.standing.text()) for value, view in shown(ui).items()] == [
        ("Porto", "Since 1 Jun 2024"),
        ("Leeds", "Past · 5 Mar 2022 – 1 Jun 2024"),
    ]
    ui.shell.about.people.setCurrentRow(1)
    assert list(shown(ui)) == ["York"]


def test_search_finds_people_and_values(ui):
    search(ui, "ana home")
    assert (people(ui), list(shown(ui))) == (["Ana"], ["York"])
    search(ui, "LEEDS")
    assert (people(ui), list(shown(ui))) == (["Me"], ["Leeds"])
    search(ui, "zebra")
    assert "Nothing matches" in ui.texts()
    search(ui, "")
    assert list(shown(ui)) == ["Porto", "Leeds"]


def test_a_quote_opens_its_memory(ui):
    (quote,) = ui.visible(QuoteView, within=shown(ui)["Leeds"])
    assert quote.words.text() == "“I live in Leeds.”"
    ui.qtbot.mouseClick(quote, Qt.MouseButton.LeftButton)
    ui.settle()
    assert ui.shell.place == "memories"
    assert ui.shell.memories.detail.memory.text == "A wet day. I live in Leeds."


def test_a_confirmation_shows_in_the_history_and_can_be_taken_back(ui):
    ui.click("confirmFact", shown(ui)["Porto"])
    assert shown(ui)["Porto"].badge.isVisible()
    ui.click("takeFact")
    assert not any(fact.verdict for fact in ui.vault.facts.all())
    ui.click("source", shown(ui)["Porto"])
    ui.click("past")
    assert "home: Porto (confirmed)" in ui.shell.memories.detail.history.toPlainText()


def test_a_rejection_can_be_undone(ui, moved):
    ui.click("rejectFact", shown(ui)["Porto"])
    assert home(moved) == ["Leeds"]
    assert "You rejected it." in shown(ui)["Porto"].standing.text()
    ui.click(ui.shell.toast.button)
    assert home(moved) == ["Porto"]


def test_a_correction_replaces_the_value_and_stays_text(ui, moved):
    ui.click("correctFact", shown(ui)["Porto"])
    ui.dialog().findChild(QLineEdit).setText(HOSTILE)
    ui.click("confirm")
    assert home(moved) == [HOSTILE]
    assert next(iter(shown(ui))) == HOSTILE
    assert_inert(ui.window)


def test_a_refused_correction_comes_back_with_the_cause(ui, moved):
    ui.click("correctFact", shown(ui)["Porto"])
    ui.dialog().findChild(QLineEdit).setText("Braga " * 100)
    ui.click("confirm")
    assert "A fact's value is at most 400 characters long." in ui.texts(ui.dialog())
    assert ui.dialog().findChild(QLineEdit).text() == ("Braga " * 100).strip()
    assert home(moved) == ["Porto"]


def test_standing_instructions_are_listed(ui):
    ui.click("chat")
    ui.say("From now on, always answer in French.")
    ui.click("about")
    assert "Standing instructions" in ui.texts()
    assert any("French" in value for value in shown(ui))


def test_of_thousands_of_facts_only_a_page_is_built(ui, moved, monkeypatch):
    fact = moved.facts.all()[0]
    many = [replace(fact, id=n, attribute=f"a{n // 50}", value=f"v{n}") for n in range(5000)]
    monkeypatch.setattr(moved.facts, "all", lambda: many)
    ui.shell.about.refresh()
    ui.settle()
    first = len(shown(ui))
    assert 0 < first <= 50
    ui.click(ui.shell.about.cards.more)
    assert first < len(shown(ui)) <= 150
    search(ui, "v4999")
    assert list(shown(ui)) == ["v4999"]
    search(ui, "")
    assert len(shown(ui)) == first
