"""A line of Settings that explains its button."""

from PySide6.QtWidgets import QWidget

from keepsake.ui.widgets.controls import Button
from keepsake.ui.widgets.layouts import column, frame, row
from keepsake.ui.widgets.text import Label


def action_row(title: str, text: str, *buttons: Button) -> QWidget:
    words = column(Label(title), Label(text, "small", wrap=True), gap=2)
    return frame(row(words, 8, *buttons, grow=words))
