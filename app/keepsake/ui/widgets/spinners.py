"""Fields for a number or a time. Scrolling the page past one must not change it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QAbstractSpinBox, QSpinBox, QTimeEdit


class TimeField(QTimeEdit):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class NumberField(QSpinBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def quieten(field: QAbstractSpinBox, name: str) -> None:
    """Makes it fit in a sentence, and report a value only once it is typed whole."""
    field.setAccessibleName(name)
    field.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
    field.setAlignment(Qt.AlignmentFlag.AlignCenter)
    field.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    field.setKeyboardTracking(False)
    field.setFixedWidth(68)
