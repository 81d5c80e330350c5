"""Where the person types."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QTextEdit

from keepsake.ui.widgets.controls import Button
from keepsake.ui.widgets.layouts import STRETCH, column, row

TALLEST = 170


class MessageBox(QTextEdit):
    """Grows with its text. Enter sends, and Shift+Enter breaks the line."""

    entered = Signal()

    def __init__(self) -> None:
        super().__init__(acceptRichText=False, tabChangesFocus=True)
        self.setObjectName("message")
        self.setAccessibleName("Message")
        self.setPlaceholderText("Ask about your life, or tell me something to remember")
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
    submitted = Signal(str)
    stop_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("composer")
        self._replying = False
        self.box = MessageBox()
        self.button = Button("Send", self._press, look="send", icon="send", name="send")
        self.setLayout(row(self.box, column(STRETCH, self.button, gap=0), margins=(10, 9, 9, 9)))
        self.setFocusProxy(self.box)
        self.box.entered.connect(self._submit)
        self.box.textChanged.connect(self._update_button)
        self._update_button()

    def set_replying(self, replying: bool) -> None:
        self._replying = replying
        self._update_button()

    def give_back(self, message: str) -> None:
        """Return a message that was not answered, ahead of anything typed since."""
        self.box.setPlainText("\n".join(filter(None, [message, self.box.toPlainText()])))
        self.box.moveCursor(QTextCursor.MoveOperation.End)

    def _press(self) -> None:
        if self._replying:
            self.stop_requested.emit()
        else:
            self._submit()

    def _submit(self) -> None:
        message = self.box.toPlainText().strip()
        if message and not self._replying:
            self.box.clear()
            self.submitted.emit(message)

    def _update_button(self) -> None:
        self.button.relabel(*(("Stop", "stop") if self._replying else ("Send", "send")))
        self.button.setEnabled(self._replying or bool(self.box.toPlainText().strip()))
