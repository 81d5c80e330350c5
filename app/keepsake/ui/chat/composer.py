"""Where the person types, and attaches files."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent, QDropEvent, QKeyEvent, QTextCursor
from PySide6.QtWidgets import QFileDialog, QFrame, QTextEdit

from keepsake.ui import file_types
from keepsake.ui.widgets import drops
from keepsake.ui.widgets.controls import Button
from keepsake.ui.widgets.dialogs import ask_for_paths
from keepsake.ui.widgets.layouts import STRETCH, Flow, column, row
from keepsake.ui.widgets.text import one_line, tooltip

TALLEST = 170
MOST_ATTACHED = 10
HINT = "Ask about your life, or tell me something to remember"


class Draft(NamedTuple):
    message: str = ""
    attachments: Sequence[str] = ()


class MessageBox(QTextEdit):
    """Grows with its text. Enter sends, and Shift+Enter breaks the line."""

    entered = Signal()

    def __init__(self) -> None:
        super().__init__(acceptRichText=False, tabChangesFocus=True)
        self.setObjectName("message")
        self.setAccessibleName("Message")
        self.setPlaceholderText(HINT)
        self.setAcceptDrops(False)
        self.document().setDocumentMargin(7)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
            self.ensureCursorVisible()
        else:
            self.entered.emit()

    def _fit(self) -> None:
        self.setFixedHeight(min(max(round(self.document().size().height()), 34), TALLEST))


class Composer(QFrame):
    # The message, and the paths of its attachments.
    submitted = Signal(str, list)
    refused = Signal(str)
    stop_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("composer")
        self._replying = False
        self.attachments: list[str] = []
        self.chips = Flow()
        self.chips.hide()
        self.box = MessageBox()
        self._clip = clip = Button(
            "Attach pictures or recordings",
            self.choose_files,
            look="icon",
            icon="attach",
            name="attach",
        )
        self.button = Button("Send", self._press, look="send", icon="send", name="send")
        line = row(
            column(STRETCH, clip, 2, gap=0), self.box, column(STRETCH, self.button, gap=0), gap=2
        )
        self.setLayout(column(self.chips, line, gap=6, margins=9))
        self.setAcceptDrops(True)
        self.setFocusProxy(self.box)
        self.box.entered.connect(self._submit)
        self.box.textChanged.connect(self._update_button)
        self._update_button()

    def set_replying(self, replying: bool) -> None:
        self._replying = replying
        self._update_button()

    def set_off_the_record(self, off: bool) -> None:
        self._clip.setVisible(not off)
        self.box.setPlaceholderText("Ask off the record" if off else HINT)
        self._restyle("unrecorded", off)

    def take_draft(self) -> Draft:
        draft = Draft(self.box.toPlainText(), self.attachments)
        self.box.clear()
        self._hold([])
        return draft

    def choose_files(self) -> None:
        mode = QFileDialog.FileMode.ExistingFiles
        ask_for_paths(self, "Attach pictures or recordings", mode, self.attach, file_types.ATTACHED)

    def attach(self, paths: Iterable[str]) -> None:
        wanted = list(dict.fromkeys([*self.attachments, *paths]))
        if self._clip.isHidden():
            self.refused.emit("Files would be imported, so they cannot be sent off the record.")
        elif len(wanted) > MOST_ATTACHED:
            self.refused.emit(
                f"A message takes up to {MOST_ATTACHED} files. Import more in Sources."
            )
        else:
            self._hold(wanted)
        self.box.setFocus()

    def give_back(self, message: str, attachments: Sequence[str] = ()) -> None:
        """Return a message that was not answered, ahead of anything typed since."""
        self.box.setPlainText("\n".join(filter(None, [message, self.box.toPlainText()])))
        self.box.moveCursor(QTextCursor.MoveOperation.End)
        self._hold(list(dict.fromkeys([*attachments, *self.attachments])))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if drops.paths(event):
            drops.accept_as_copy(event)
            self._light_up(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._light_up(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self._light_up(False)
        drops.accept_as_copy(event)
        self.attach(drops.paths(event))

    def _light_up(self, lit: bool) -> None:
        self._restyle("lit", lit)

    def _restyle(self, state: str, holds: bool) -> None:
        self.setProperty(state, holds)
        self.style().polish(self)
        self.update()

    def _hold(self, attachments: list[str]) -> None:
        self.attachments = attachments
        self.chips.set_widgets(map(self._chip, attachments))
        self.chips.setVisible(bool(attachments))
        self._update_button()

    def _chip(self, path: str) -> Button:
        name = one_line(PurePath(path).name, 32)
        chip = Button(name, partial(self._remove, path), look="chip", icon="close", name="attached")
        chip.setToolTip(tooltip(f"Remove {path}"))
        return chip

    def _remove(self, path: str) -> None:
        self._hold([each for each in self.attachments if each != path])

    def _press(self) -> None:
        if self._replying:
            self.stop_requested.emit()
        else:
            self._submit()

    def _submit(self) -> None:
        message, attachments = self.box.toPlainText().strip(), self.attachments
        if (message or attachments) and not self._replying:
            self.take_draft()
            self.submitted.emit(message, attachments)

    def _update_button(self) -> None:
        self.button.relabel(*(("Stop", "stop") if self._replying else ("Send", "send")))
        has_draft = self.box.toPlainText().strip() or self.attachments
        self.button.setEnabled(self._replying or bool(has_draft))
