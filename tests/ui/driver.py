"""Works the real window as a person would, and waits for what it sets off."""

from PySide6.QtCore import QMimeData, QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QPushButton

from keepsake import Hit

HOSTILE = '<b>Tom & Jerry</b> <img src="pixel.png"> &amp;'


def drag(widget, urls):
    """Drops `urls` as a move, and returns the drop if the widget took it."""
    data = QMimeData()
    data.setUrls(urls)
    actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    rest = (actions, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier)
    middle = QPointF(widget.rect().center())
    enter, drop = QDragEnterEvent(middle, *rest), QDropEvent(middle, *rest)
    QApplication.sendEvent(widget, enter)
    if not enter.isAccepted():
        return None
    QApplication.sendEvent(widget, drop)
    return drop


class Driver:
    def __init__(self, qtbot, window):
        self.qtbot = qtbot
        self.window = window

    @property
    def shell(self):
        return self.window.door.shell

    @property
    def vault(self):
        return self.window.door.vault

    def until(self, condition, seconds=20):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=seconds * 1000)

    def settle(self, seconds=20):
        """Wait until no task is running, and drawing the window starts no other."""

        def idle():
            QApplication.processEvents()
            return self.window.tasks.idle

        self.until(idle, seconds)

    def visible(self, kind, name="", within=None):
        found = (within or self.window).findChildren(kind)
        return [each for each in found if each.isVisible() and name in ("", each.objectName())]

    def texts(self, within=None):
        return [label.text() for label in self.visible(QLabel, within=within)]

    def click(self, button, within=None, *, settle=True):
        """`button` is a widget, or the name of the one visible button that has it."""
        if isinstance(button, str):
            (button,) = self.visible(QPushButton, button, within)
        assert button.isVisible()
        button.click()
        if settle:
            self.settle()

    def pick(self, menu, text):
        menu.aboutToShow.emit()
        (entry,) = (each for each in menu.actions() if each.text().split("\t")[0] == text)
        entry.trigger()
        self.settle()

    def type(self, field, text):
        field.setFocus()
        self.qtbot.keyClicks(field, text)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier, *, settle=True):
        self.qtbot.keyClick(self.window.focusWidget() or self.window, key, modifier)
        if settle:
            self.settle()

    def dialog(self):
        self.until(lambda: self.visible(QDialog))
        (dialog,) = self.visible(QDialog)
        return dialog

    def listed(self):
        """The texts in the memory list, top to bottom."""
        ids = self.shell.memories.list.rows.ids
        return [memory.text for memory in self.vault.memories.get_many(ids)]

    def open_row(self, row, view=None):
        view = view or self.shell.memories.list
        index = view.rows.index(row)
        view.scrollTo(index)
        self.qtbot.mouseClick(
            view.viewport(), Qt.MouseButton.LeftButton, pos=view.visualRect(index).center()
        )
        self.settle()

    def cite(self, memory, passage=""):
        """Open a memory as a citation of the passage does, and return its pane."""
        start = memory.body.index(passage)
        self.shell.chat.transcript.cited.emit(Hit(memory, start, start + len(passage)))
        self.settle()
        return self.shell.memories.detail

    def say(self, message, *, settle=True):
        self.shell.chat.composer.box.setPlainText(message)
        self.click("send", settle=settle)
