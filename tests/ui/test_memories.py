import threading
from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from PySide6.QtCore import QDate, Qt
from PySide6.QtWidgets import QDateEdit

from keepsake import Filter, Hit, Vault
from keepsake.errors import VaultError
from keepsake.ui import wording
from keepsake.ui.memories.model import MOST_KEPT, REACH
from tests.ui.conftest import LIFE

KEY, BOILER, DINNER = (record["text"] for record in LIFE)
CTRL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def page(ui):
    ui.click("memories")
    return ui.shell.memories


@pytest.fixture
def key(ui, page):
    """The id of the note about the key, which is open."""
    ui.open_row(0)
    return page.detail.memory_id


def add_many(vault, jsonl, number):
    start = datetime(2020, 1, 1)
    records = (
        {"text": f"Entry {n}", "time": (start + timedelta(hours=n)).isoformat()}
        for n in range(number)
    )
    vault.import_paths([jsonl(*records)], defer=["vectors"])


def test_lists_newest_first(ui, page):
    assert ui.listed() == [KEY, BOILER, DINNER]
    assert page.count.text() == "3 memories"


def test_searches_as_you_type(ui, page):
    ui.press(Qt.Key.Key_F, CTRL)
    assert page.search.hasFocus()
    ui.type(page.search, "boil")
    ui.until(lambda: ui.listed() == [BOILER])
    assert page.count.text() == "1 match"
    ui.press(Qt.Key.Key_Down)
    assert page.detail.form.text.value() == BOILER


def test_words_that_match_nothing_are_searched_by_meaning(ui, page, life, monkeypatch):
    monkeypatch.setattr(life.memories, "find", lambda *_: [])
    ui.type(page.search, "what does the new boiler cost?")
    ui.until(lambda: page.count.text() == "No words match. The closest in meaning.")
    assert ui.listed()[0] == BOILER
    ui.pick(page.filters.kind.menu(), "Message")
    assert ui.listed() == [DINNER]
    ui.press(Qt.Key.Key_Escape)
    ui.until(lambda: page.count.text() == "1 memory")


def test_enter_searches_by_meaning_and_then_opens_the_best(ui, page, life):
    ui.type(page.search, "spare key")
    ui.press(Qt.Key.Key_Return)
    assert page.count.text() == "The closest in meaning."
    assert page.list.rows.ids == [hit.memory.id for hit in life.search("spare key")]
    ui.press(Qt.Key.Key_Return)
    assert page.detail.form.text.value() == KEY
    ui.click("matchWords")
    assert (ui.listed(), page.count.text()) == ([KEY], "1 match")


def test_a_search_by_meaning_downloads_no_model(ui, page, life, monkeypatch):
    asked = []
    monkeypatch.setattr(life.models, "ready", lambda role: False)
    monkeypatch.setattr(life.models, "embedder", asked.append)
    ui.type(page.search, "who has the key?")
    ui.press(Qt.Key.Key_Return)
    assert (ui.listed()[0], asked) == (KEY, [])
    assert "Only words count" in page.count.text()


def test_waiting_for_the_model_holds_up_no_other_read(ui, page, life, monkeypatch):
    loaded = threading.Event()
    monkeypatch.setattr(life, "search", lambda *_, **__: loaded.wait(20) and [])
    for letter in "keys":
        ui.type(page.search, letter)
        ui.press(Qt.Key.Key_Return, settle=False)
        ui.qtbot.wait(20)
    assert page.count.text() == "Searching…"
    page.search.clear()
    ui.until(lambda: page.count.text() == "3 memories", seconds=5)
    loaded.set()


@pytest.mark.parametrize(
    ("text", "snippet"),
    [
        ("---\ntags: [garden]\n---\n\nPlant bulbs.", "Plant bulbs."),
        ("---\r\n# mine\r\ntags:\r\n  - a\r\n...\r\nPlant bulbs.", "Plant bulbs."),
        ("---\nA rule\n---\nPlant bulbs.", "--- A rule --- Plant bulbs."),
        ("---\ntags: never closed\nPlant bulbs.", "--- tags: never closed Plant bulbs."),
        ("---\ntags: alone\n---\n", "--- tags: alone ---"),
    ],
)
def test_a_snippet_passes_over_front_matter(ui, page, life, text, snippet):
    note = life.remember(text)
    assert page.list.painter.snippet(note) == snippet
    page.list.painter.set_search("bulbs", {note.id: (0, len(text))})
    assert page.list.painter.snippet(note) == snippet


def test_filters_by_kind_person_place_and_tag(ui, page):
    for chip, value, expected in [
        (page.filters.kind, "Email", BOILER),
        (page.filters.person, "Ana", DINNER),
        (page.filters.place, "Leeds", DINNER),
        (page.filters.tag, "home", KEY),
    ]:
        ui.pick(chip.menu(), value)
        assert ui.listed() == [expected]
        assert chip.isChecked()
        ui.click("clear")
    assert len(ui.listed()) == 3


def test_filters_between_dates_given_in_either_order(ui, page):
    ui.pick(page.filters.dates.menu(), "Between…")
    first, last = ui.dialog().findChildren(QDateEdit)
    first.setDate(QDate(2024, 2, 1))
    last.setDate(QDate(2024, 1, 1))
    ui.click("confirm")
    assert page.filters.filter == Filter(since=date(2024, 1, 1), until=date(2024, 2, 1))
    assert ui.listed() == [BOILER]


def test_an_empty_result_offers_the_way_back(ui, page):
    ui.click("filterPinned")
    assert page.empty.title.text() == "Nothing matches"
    ui.click(page.empty.button)
    assert len(ui.listed()) == 3


def test_edits_every_field_and_keeps_the_time_zone(ui, page, key, life):
    form = page.detail.form
    form.title.setText("")
    form.time.setText("2024-04-01 08:15")
    form.author.setText("Jo")
    form.place.setText("Leeds")
    form.text.setPlainText("The key is with Bram.")
    ui.click("save")
    memory = life.memories.get(key)
    assert (memory.title, memory.author, memory.place) == (None, "Jo", "Leeds")
    assert memory.text == "The key is with Bram."
    assert memory.time == datetime(2024, 4, 1, 8, 15, tzinfo=timezone(timedelta(hours=1)))
    assert not page.detail.has_edits


def test_undo_from_the_toast_and_redo_from_the_keyboard(ui, page, key, life):
    page.detail.form.text.setPlainText("Lost.")
    ui.press(Qt.Key.Key_S, CTRL)
    ui.click(ui.shell.toast.button)
    assert life.memories.get(key).text == page.detail.form.text.value() == KEY
    ui.press(Qt.Key.Key_Z, CTRL | Qt.KeyboardModifier.ShiftModifier)
    assert life.memories.get(key).text == page.detail.form.text.value() == "Lost."


def test_adds_and_removes_tags(ui, page, key, life):
    ui.type(page.detail.form.tags.entry, "keys, spare")
    ui.press(Qt.Key.Key_Return)
    assert life.memories.get(key).tags == ("home", "keys, spare")
    ui.click(page.detail.form.tags.widgets[0])
    assert life.memories.get(key).tags == ("keys, spare",)


def test_a_memory_stays_open_when_an_edit_takes_it_out_of_the_list(ui, page, key):
    ui.pick(page.filters.tag.menu(), "home")
    ui.click(page.detail.form.tags.widgets[0])
    assert (ui.listed(), page.detail.memory_id, page.detail.isVisible()) == ([], key, True)


def test_pins(ui, page, key):
    ui.click("pin")
    assert page.detail.pin.isChecked()
    ui.click("filterPinned")
    assert ui.listed() == [KEY]


def test_trashing_opens_the_next_memory_and_can_be_undone(ui, page, key):
    ui.press(Qt.Key.Key_Delete)
    assert ui.listed() == [BOILER, DINNER]
    assert page.detail.form.text.value() == BOILER
    ui.press(Qt.Key.Key_Z, CTRL)
    assert ui.listed() == [KEY, BOILER, DINNER]


def test_restores_from_the_trash(ui, page, key, life):
    ui.click("trash")
    ui.click("filterTrash")
    ui.open_row(0)
    assert page.detail.form.text.isReadOnly()
    ui.click(page.detail.in_trash.button)
    assert not life.memories.get(key).trashed
    assert page.empty.title.text() == "The trash is empty"


def test_history_shows_before_and_after(ui, page, key):
    page.detail.form.title.setText("Spare")
    ui.click("save")
    ui.click("past")
    assert "Title: Key Spare" in page.detail.history.toPlainText()


def test_a_new_note_is_stored_once_with_its_fields(ui, page, life):
    ui.click("newNote")
    ui.type(page.detail.form.text, "Buy bulbs")
    ui.type(page.detail.form.title, "Garden")
    ui.click("save", settle=False)
    ui.click("chat")
    note, *others = life.memories.all()
    assert (note.text, note.title, note.author, len(others)) == ("Buy bulbs", "Garden", "me", 3)


@pytest.mark.parametrize(
    "leave",
    [
        lambda ui: ui.open_row(1),
        lambda ui: ui.click("chat"),
        lambda ui: ui.click("newNote"),
        lambda ui: ui.window.close(),
    ],
    ids=["another memory", "another screen", "a new note", "closing"],
)
def test_leaving_saves_an_edit(ui, page, key, life, leave):
    page.detail.form.text.setPlainText("Under the mat.")
    leave(ui)
    ui.settle()
    assert life.memories.get(key).text == "Under the mat."


def test_an_edit_that_cannot_be_saved_stays_until_discarded(ui, page, key):
    page.detail.form.time.setText("last Tuesday")
    ui.open_row(1)
    ui.click("chat")
    assert not ui.window.close()
    assert (ui.shell.place, page.list.currentIndex().row()) == ("memories", 0)
    assert "Write the date as" in page.detail.error.label.text()
    ui.click("discard")
    assert page.detail.form.time.text() == "2024-03-05 14:30"
    assert ui.window.close()


def test_a_failed_write_keeps_the_typed_text(ui, page, key, life, monkeypatch):
    def full(*_, **__):
        raise VaultError("The disk is full.")

    monkeypatch.setattr(life.memories, "edit", full)
    page.detail.form.text.setPlainText("Under the mat.")
    ui.open_row(1)
    assert page.detail.form.text.value() == "Under the mat."
    assert page.detail.error.label.text() == "Not saved. The disk is full."


def test_merely_opening_a_memory_changes_nothing(ui, page, life):
    note = life.remember("one\r\ntwo\u00a0three\u2028four\rfive")
    life.memories.edit(note.id, title="two\nlines")
    page.detail.open(note.id)
    ui.settle()
    version = life.version()
    ui.click("chat")
    assert life.version() == version


def test_a_passage_is_highlighted_and_in_view_despite_emoji_and_line_ends(ui, page, life):
    passage = "the 🔑 is under the mat"
    note = life.remember("🎉 filler\r\n" * 300 + passage + "\nmore" * 100)
    start = note.text.index(passage)
    ui.click("chat")
    ui.shell.chat.transcript.cited.emit(Hit(note, start, start + len(passage)))
    ui.settle()
    text = page.detail.form.text
    (selection,) = text.extraSelections()
    assert selection.cursor.selectedText() == passage
    assert text.viewport().rect().contains(text.cursorRect(selection.cursor))
    assert page.list.rows.ids[page.list.currentIndex().row()] == note.id


def test_writes_by_another_process_keep_scroll_selection_and_edit(launch, vault, jsonl):
    add_many(vault, jsonl, 300)
    ui = launch(vault)
    ui.click("memories")
    page = ui.shell.memories
    ui.open_row(150)
    opened, top = page.detail.memory_id, page.list.rows.ids[page.list.rowAt(0)]
    page.detail.form.text.setPlainText("Half typed")

    with Vault(vault.folder) as other:
        other.remember("From elsewhere", time=datetime.now(UTC))
        other.memories.edit(opened, place="Whitby")
    ui.until(lambda: len(page.list.rows.ids) == 301 and page.detail.form.place.text() == "Whitby")

    assert page.list.rows.ids[page.list.rowAt(0)] == top
    assert page.list.rows.ids[page.list.currentIndex().row()] == opened
    assert page.detail.form.unsaved() == {"text": "Half typed"}


def test_a_long_list_holds_only_the_rows_near_the_screen(launch, vault, jsonl):
    add_many(vault, jsonl, 3000)
    ui = launch(vault)
    ui.click("memories")
    view = ui.shell.memories.list
    for row in range(0, 3000, 100):
        view.scrollTo(view.rows.index(row))
        ui.until(lambda row=row: view.rows.ids[row] in view.rows.loaded)
    assert len(view.rows.ids) == 3000
    assert len(view.rows.loaded) <= MOST_KEPT + 2 * REACH


@pytest.mark.parametrize(
    ("facet", "typed", "found"),
    [("person", "reed", BOILER), ("place", "lee", DINNER), ("tag", "ho", KEY)],
)
def test_typing_in_a_short_filter_menu_finds_a_value(ui, page, qtbot, facet, typed, found):
    chip = getattr(page.filters, facet)
    menu = chip.menu()
    menu.popup(chip.mapToGlobal(chip.rect().bottomLeft()))
    qtbot.mouseClick(chip.finder, Qt.MouseButton.LeftButton)
    qtbot.keyClicks(menu.focusWidget(), typed)
    assert chip.finder.text() == typed
    _finder, any_value, _match = menu.actions()
    assert not chip.finder.geometry().intersects(menu.actionGeometry(any_value))
    qtbot.keyClick(menu.focusWidget(), Qt.Key.Key_Return)
    ui.settle()
    assert ui.listed() == [found]


def test_a_long_topic_path_ends_in_an_ellipsis(ui, page, monkeypatch):
    ui.open_row(0)
    monkeypatch.setattr(wording, "topic_path", lambda _: "boiler, radiators, " * 12)
    page.detail.form.show_topics([object()])
    ui.settle()
    label = page.detail.form.topic
    assert label.shown().endswith("…")
    assert label.text() in label.toolTip()
