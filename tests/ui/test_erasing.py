import gc
from pathlib import Path
from types import FunctionType, MethodType, ModuleType

import pytest
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QImage, QTextDocument
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QLabel,
    QLineEdit,
    QListWidget,
    QPushButton,
    QWidget,
)

from keepsake import Filter, Vault
from keepsake.errors import VaultError
from keepsake.ui import thumbnails
from keepsake.ui.sidebar import PLACES
from keepsake.ui.tasks import Tasks
from tests.fakes import FakeModels
from tests.ui.driver import HOSTILE
from tests.ui.media import photo
from tests.ui.test_hostile_text import assert_inert

KEY, BOILER, DINNER = "spare key", "boiler", "noodle"


def kept(vault):
    memories = [*vault.memories.all(), *vault.memories.all(Filter(trashed=True))]
    return [word for word in (KEY, BOILER, DINNER) if any(word in m.text for m in memories)]


def erase(ui):
    """Confirms the preview that is open, and returns the receipt's lines."""
    ui.settle()
    ui.click("erase", dialog := ui.dialog())
    lines = ui.texts(dialog)
    ui.click("cancel", dialog)
    return lines


def answer(ui, text):
    ui.dialog().findChild(QLineEdit).setText(text)
    ui.click("confirm")


def held(window):
    """Every text and picture in the window's widgets, hidden ones too, and in their attributes."""
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    for each in window.findChildren(QObject):
        if isinstance(each, QLabel | QAbstractButton | QLineEdit | QAction):
            yield each.text()
        if isinstance(each, QWidget):
            yield f"{each.toolTip()} {each.accessibleName()} {each.accessibleDescription()}"
        if isinstance(each, QTextDocument):
            yield each.toPlainText()
        if isinstance(each, QListWidget):
            yield from (each.item(row).text() for row in range(each.count()))
    seen, pending = {}, window.findChildren(QObject)
    while pending:
        value = pending.pop()
        is_foreign = isinstance(value, type | ModuleType | Vault | Tasks)
        if id(value) in seen or is_foreign or type(value).__module__.startswith("keepsake.api"):
            continue
        seen[id(value)] = value
        if isinstance(value, str | QImage):
            yield value
        elif isinstance(value, FunctionType):
            pending += value.__closure__ or ()
        elif not isinstance(value, MethodType):
            pending += gc.get_referents(value)


def traces(window, word):
    return [text for text in held(window) if isinstance(text, str) and word in text.lower()]


@pytest.fixture
def memories(ui):
    ui.click("memories")
    return ui.shell.memories


def test_a_memory_is_previewed_then_erased_and_leaves_a_receipt(ui, life, memories):
    ui.open_row(1)
    ui.pick(memories.detail.erase.menu(), "Erase this memory…")
    assert {"This erases 1 memory.", "Quote"} <= set(ui.texts(ui.dialog()))
    assert kept(life) == [KEY, BOILER, DINNER]
    lines = erase(ui)
    (receipt,) = life.erasures.receipts()
    assert {"Erased", receipt.note, "1 memory"} <= set(lines)
    assert (kept(life), len(ui.listed()), memories.detail.memory) == ([KEY, DINNER], 2, None)
    ui.pick(memories.erase.menu(), "Receipts")
    assert any(line.startswith(f"Receipt {receipt.id} ") for line in ui.texts(ui.dialog()))


@pytest.mark.parametrize("key", [Qt.Key.Key_Return, Qt.Key.Key_Space, Qt.Key.Key_Escape])
def test_a_stray_key_cancels(ui, life, memories, key):
    ui.open_row(0)
    ui.pick(memories.erase.menu(), "The selected memories…")
    ui.qtbot.keyClick(ui.dialog().focusWidget(), key)
    ui.settle()
    assert (ui.visible(QDialog), len(kept(life))) == ([], 3)


def test_a_selection_outlasts_a_refresh_and_is_erased_together(ui, life, memories):
    ui.open_row(0)
    ui.press(Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    ui.shell.workspace.changed.emit()
    ui.settle()
    ui.press(Qt.Key.Key_Delete, Qt.KeyboardModifier.ShiftModifier)
    erase(ui)
    assert kept(life) == [DINNER]


def test_a_selection_is_trashed_and_emptying_the_trash_ends_undo(ui, life, memories):
    ui.open_row(0)
    ui.press(Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    ui.press(Qt.Key.Key_Delete)
    ui.click("filterTrash")
    ui.click("emptyTrash")
    erase(ui)
    ui.shell.workspace.undo()
    ui.settle()
    assert (kept(life), ui.shell.toast.isVisible()) == ([DINNER], False)
    ui.pick(memories.erase.menu(), "Empty the trash…")
    assert "There is nothing to erase." in ui.texts(ui.dialog())
    assert not ui.dialog().findChild(QPushButton, "erase").isEnabled()


def test_a_person(ui, life, memories):
    ui.pick(memories.erase.menu(), "Everything from a person…")
    answer(ui, "Sam Reed")
    erase(ui)
    assert kept(life) == [KEY, DINNER]


@pytest.mark.parametrize("wider", [False, True])
def test_similar_memories_stay_unless_they_are_ticked(ui, life, memories, wider):
    life.remember(f"A boilermaker {HOSTILE}")
    ui.pick(memories.erase.menu(), "Everything that holds some text…")
    answer(ui, "boiler")
    dialog = ui.dialog()
    told = "1 other memory holds it inside a longer word or a folder's name, and will stay."
    assert told in ui.texts(dialog)
    assert_inert(ui.window)
    if wider:
        ui.click(dialog.wider)
    erase(ui)
    assert life.memories.count() == (2 if wider else 3)


def test_an_imported_conversation(ui, life, memories, jsonl):
    said = [{"text": text, "thread": "Ana", "time": "2025-01-01T10:00:00"} for text in "ab"]
    life.import_paths(jsonl(*said, name="chat.jsonl"), defer=["vectors"])
    ui.cite(next(memory for memory in life.memories.all() if memory.thread))
    ui.pick(memories.detail.erase.menu(), "Erase its whole conversation…")
    erase(ui)
    assert life.memories.count() == 3


def test_a_chat(ui, life):
    ui.say("My locker is number ninety.")
    ui.shell.conversations.erase()
    erase(ui)
    assert (life.chats.all(), ui.shell.chat.conversation_id) == ([], None)
    assert traces(ui.window, "ninety") == []


def test_a_source_stays_erased_until_it_is_brought_back(ui, life):
    (source,) = life.sources.all()
    ui.click("sources")
    ui.click("eraseSource")
    erase(ui)
    ui.shell.importer.start([source.path])
    ui.settle()
    assert (kept(life), ui.shell.toast.label.text()) == (
        [],
        "Nothing new · 3 that you erased left out",
    )
    ui.click(ui.shell.toast.button)
    ui.click("confirm")
    assert kept(life) == [KEY, BOILER, DINNER]


def test_a_source_offers_to_bring_back_what_was_left_out(ui, life):
    (source,) = life.sources.all()
    life.erasures.erase(life.erasures.preview(matching=BOILER))
    with Path(source.path).open("a") as file:
        file.write('{"text": "One more"}\n')
    life.import_paths(source.path, defer=["vectors"])
    ui.click("sources")
    ui.click(ui.shell.sources.cards[source.path].why)
    ui.click("bringBack")
    ui.click("confirm")
    assert kept(life) == [KEY, BOILER, DINNER]


def test_forgetting_in_chat_leads_to_it(ui, life):
    ui.say("Forget Odile")
    ui.click("confirm")
    erase(ui)
    assert (kept(life), traces(ui.window, "odile")) == ([BOILER, DINNER], [])


def test_a_failure_is_shown_and_can_be_tried_again(ui, life, memories, monkeypatch):
    def refuse(*_):
        raise VaultError("The disk is full.")

    ui.open_row(0)
    ui.pick(memories.erase.menu(), "The selected memories…")
    with monkeypatch.context() as patch:
        patch.setattr(life.erasures, "erase", refuse)
        ui.click("erase")
    assert "The disk is full." in ui.texts(ui.dialog())
    erase(ui)
    assert kept(life) == [BOILER, DINNER]


@pytest.mark.parametrize("place", ["memories", "chat"])
def test_what_another_program_erases_leaves_the_window_too(launch, moved, tmp_path, place):
    moved.index()
    moved.upkeep.run()
    porto = next(memory for memory in moved.memories.all() if "Porto" in memory.text)
    moved.memories.edit(porto.id, place="Porto", tags=["porto"], title="Porto")
    ui = launch(moved)
    moved.models.language_model.enqueue("You moved to Porto.")
    ui.say("What did I say about having moved?")
    for each in PLACES:
        ui.click(each)
    ui.click("memories")
    memories = ui.shell.memories
    ui.pick(memories.filters.place.menu(), "Porto")
    memories.search.setText("Porto")
    ui.until(lambda: memories.count.text() == "1 match")
    ui.open_row(0)
    ui.click("pin")
    ui.click("past")
    if place == "memories":
        memories.detail.form.title.setText("Porto, not saved")
        ui.pick(memories.detail.erase.menu(), "Erase this memory…")
    else:
        ui.click(place)
    assert traces(ui.window, "porto")

    with (
        Vault(models=FakeModels(tmp_path)) as other,
        ui.qtbot.waitSignal(ui.shell.workspace.erased),
    ):
        other.erasures.erase(other.erasures.preview(matching="Porto"))
    ui.settle()
    assert traces(ui.window, "porto") == []
    assert len(ui.listed()) == moved.memories.count()


def test_a_reply_that_drew_on_it_says_so(ui, life):
    life.models.language_model.enqueue("Odile has the spare key.")
    ui.say("I am locked out. Where is the spare key?")
    ui.shell.eraser.matching("number 14")
    erase(ui)
    assert "This reply drew on something that you erased, and is erased too." in ui.texts()
    assert traces(ui.window, "odile") == []


def test_no_picture_of_an_erased_photo_is_kept(launch, vault, tmp_path):
    vault.import_paths(photo(tmp_path / "photos" / "one.jpg"))
    ui = launch(vault)
    ui.click("memories")
    ui.open_row(0)

    def pictures():
        found = [each for each in held(ui.window) if isinstance(each, QImage) and not each.isNull()]
        return len(found), thumbnails._square.cache_info().currsize

    ui.until(lambda: all(pictures()))
    ui.press(Qt.Key.Key_Delete, Qt.KeyboardModifier.ShiftModifier)
    erase(ui)
    assert pictures() == (0, 0)
