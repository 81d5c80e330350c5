"""The ways the window says what is happening, and what to do next."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from keepsake.days import time_left
from keepsake.records import Progress
from keepsake.ui import wording
from keepsake.ui.widgets.controls import Button, Glyph, Handler
from keepsake.ui.widgets.layouts import STRETCH, centered, column, row
from keepsake.ui.widgets.text import ElidedLabel, Label, one_line

# Work that is over in a blink is not worth a progress bar.
QUIET_MS = 700


class Action(NamedTuple):
    text: str
    run: Handler


class Message(QFrame):
    """Some text and at most one thing to do about it. Hidden until it has something to say."""

    def __init__(self, name: str, label: Label, button_look: str) -> None:
        super().__init__()
        self.setObjectName(name)
        self.label = label
        self.button = Button("", self._act, look=button_look)
        self._action: Action | None = None
        self.hide()

    def say(self, text: str, action: Action | None = None) -> None:
        self._action = action
        self.label.setText(text)
        self.button.relabel(action.text if action else "")
        self.button.setVisible(action is not None)
        self.show()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))

    def clear(self) -> None:
        """Hides it, and lets go of what it said."""
        self._action = None
        self.label.clear()
        self.hide()

    def _act(self) -> None:
        if self._action:
            self._action.run()


class Callout(Message):
    """A notice or an error, in the place it concerns."""

    def __init__(self, name: str, *extras: QWidget, error: bool = False) -> None:
        super().__init__(name, Label(wrap=True), "link")
        self.setProperty("look", "error" if error else "notice")
        glyph = Glyph("warning", color="danger") if error else Glyph("info", color="accent")
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setLayout(
            row(
                glyph,
                self.label,
                self.button,
                *extras,
                gap=10,
                margins=(12, 9, 10, 9),
                grow=self.label,
            )
        )


class EmptyState(Message):
    def __init__(self, name: str, icon: str) -> None:
        super().__init__(name, Label(look="muted", wrap=True), "")
        self.title = Label(look="heading", wrap=True)
        for label in (self.title, self.label):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        body = column(
            STRETCH,
            row(Glyph(icon, 40, "outline")),
            self.title,
            self.label,
            8,
            row(STRETCH, self.button, STRETCH),
            STRETCH,
        )
        self.setLayout(centered(body, 360, margins=24))

    def explain(self, title: str, text: str, action: Action | None = None) -> None:
        self.title.setText(title)
        self.say(text, action)


class Toast(Message):
    """A message that floats over the foot of `area` for a few seconds."""

    def __init__(self, area: QWidget) -> None:
        super().__init__("toast", Label(wrap=True), "link")
        self._area = area
        self._box = row(self.label, self.button, gap=14, margins=(16, 10, 14, 10), grow=self.label)
        self.setLayout(self._box)
        self.setParent(area)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        self.button.clicked.connect(self.hide)
        area.installEventFilter(self)

    def say(self, text: str, action: Action | None = None) -> None:
        super().say(one_line(text), action)
        self._place()
        self.raise_()
        self._timer.start(5000 + 40 * len(self.label.text()))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        self._box.invalidate()
        around = self._box.sizeHint().width() - self.label.sizeHint().width()
        unwrapped = self.label.fontMetrics().horizontalAdvance(self.label.text()) + 4
        width = min(unwrapped + around, self._area.width() - 48, 640)
        self.resize(width, self._box.totalHeightForWidth(width))
        self.move((self._area.width() - width) // 2, self._area.height() - self.height() - 84)


class ProgressStrip(QFrame):
    """The step a job is at and how far it has come. Hidden until it is given one."""

    def __init__(
        self, name: str, on_cancel: Handler | None = None, button: Button | None = None
    ) -> None:
        super().__init__()
        self.setObjectName(name)
        self.step = Label(wrap=True)
        self.amount = ElidedLabel(look="small")
        self.time_left = ElidedLabel(look="small")
        self.bar = QProgressBar(textVisible=False)
        top = row(self.step, grow=self.step)
        if on_cancel:
            button = Button("Cancel", on_cancel, look="icon", icon="close", name="cancel")
        if button:
            top.addWidget(button)
        self.setLayout(column(top, self.bar, column(self.amount, self.time_left, gap=1), gap=6))
        self.hide()

    def report(self, progress: Progress) -> None:
        self.step.setText(one_line(progress.step, 100))
        self.bar.setAccessibleName(progress.step)
        self.amount.setText(wording.amount(progress))
        seconds = progress.seconds_left
        self.time_left.setText("" if seconds is None else time_left(seconds).capitalize())
        for label in (self.amount, self.time_left):
            label.setVisible(bool(label.text()))
        # In thousandths, as the bar counts in 32 bits and a download's size does not fit them.
        self.bar.setMaximum(1000 if progress.total else 0)
        self.bar.setValue(1000 * progress.done // (progress.total or progress.done + 1))
        self.show()
