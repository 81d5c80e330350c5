"""A choice of one among several, such as a model."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QRadioButton, QWidget

from keepsake.records import ModelInfo
from keepsake.ui import wording
from keepsake.ui.widgets.layouts import STRETCH, column, frame, refill, row
from keepsake.ui.widgets.text import Label, caption, tooltip


class Option(NamedTuple):
    name: str | None
    title: str
    remark: str

    @classmethod
    def of(cls, model: ModelInfo, remark: str = "") -> Self:
        return cls(model.name, model.title, wording.joined(remark, _state(model)))


class Options(QWidget):
    # The name of the option that the person clicked.
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.buttons: dict[str | None, QRadioButton] = {}
        self._options: list[Option] = []
        self._group = QButtonGroup(self)
        self._list = column(gap=14)
        self.setLayout(self._list)

    def offer(self, options: Iterable[Option], selected: str | None) -> None:
        if (options := list(options)) != self._options:
            self._options = options
            self.buttons = {}
            refill(self._list, map(self._row, options))
        self.buttons[selected].setChecked(True)

    def _row(self, option: Option) -> QWidget:
        self.buttons[option.name] = button = QRadioButton(caption(option.title, 44))
        button.setToolTip(tooltip(option.name or option.title))
        button.clicked.connect(lambda: self.chosen.emit(option.name))
        self._group.addButton(button)
        return frame(row(button, STRETCH, Label(option.remark, "small")))


def _state(model: ModelInfo) -> str:
    if model.ready:
        return "On this computer"
    return (
        f"{wording.size(model.download_bytes)} download"
        if model.download_bytes
        else "Not ready yet"
    )
