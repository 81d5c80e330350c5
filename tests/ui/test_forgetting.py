import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QPushButton

from keepsake import Filter
from tests.ui.driver import HOSTILE
from tests.ui.test_hostile_text import assert_inert


@pytest.fixture
def asked(ui, life, jsonl):
    life.import_paths([jsonl({"text": f"Odile {HOSTILE}", "title": HOSTILE}, name="more.jsonl")])
    ui.say("Forget Odile")
    return ui.dialog()


def trashed(vault):
    return [memory.title for memory in vault.memories.all(Filter(trashed=True))]


def test_only_what_stays_ticked_is_trashed_and_it_can_be_undone(ui, life, asked):
    boxes = asked.findChildren(QCheckBox)
    assert [box.isChecked() for box in boxes] == [True, True]
    assert trashed(life) == []
    assert_inert(ui.window)
    ui.click(next(box for box in boxes if "Jerry" in box.text()))
    ui.click("toTrash")
    assert trashed(life) == ["Key"]
    ui.click(ui.shell.toast.button)
    assert trashed(life) == []


def test_neither_a_stray_enter_nor_cancel_forgets(ui, life, asked):
    ui.qtbot.keyClick(asked, Qt.Key.Key_Return)
    for box in asked.findChildren(QCheckBox):
        ui.click(box)
    assert not asked.findChild(QPushButton, "confirm").isEnabled()
    ui.click("cancel", asked)
    assert trashed(life) == []


def test_all_can_be_unticked_and_ticked_at_once(ui, asked):
    confirm = asked.findChild(QPushButton, "confirm")
    for count in (0, 2):
        ui.click("tickAll")
        assert confirm.text() == f"Erase {count}…"


def test_with_nothing_to_forget_nothing_is_asked(ui):
    ui.say("Forget the zeppelin")
    assert ui.visible(QDialog) == []
