"""A memory's short fields. Like `TextField`, each has `value` and `set_value`."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import Signal

from keepsake.ui.widgets.controls import Button, Field
from keepsake.ui.widgets.layouts import Flow
from keepsake.ui.widgets.text import tooltip


class LineField(Field):
    def value(self) -> str:
        return self.text()

    def set_value(self, text: str) -> None:
        self.setText(text)
        self.setCursorPosition(0)


class ChipsField(Flow):
    """Tags, or names."""

    textChanged = Signal()
    # One was added or removed, which needs no further confirmation.
    committed = Signal()

    def __init__(self, noun: str) -> None:
        super().__init__()
        self._noun = noun
        self._tags: tuple[str, ...] = ()
        self.entry = Field(f"Add a {noun}", look="inline", name=noun)
        self.entry.setMaximumWidth(110)
        self.entry.textChanged.connect(self.textChanged)
        self.entry.returnPressed.connect(lambda: self._commit(self.value()))
        self.set_value(())

    def value(self) -> tuple[str, ...]:
        """With the one being typed, so that leaving does not lose it."""
        typed = self.entry.text().strip()
        return (*self._tags, typed) if typed and typed not in self._tags else self._tags

    def set_value(self, tags: Iterable[str]) -> None:
        self._tags = tuple(tags)
        self.entry.clear()
        self.set_widgets([*map(self._chip, self._tags), self.entry])

    def setReadOnly(self, read_only: bool) -> None:
        self.setEnabled(not read_only)

    def _chip(self, tag: str) -> Button:
        chip = Button(tag, partial(self._remove, tag), look="chip", icon="close", name="tagChip")
        chip.setToolTip(tooltip(f"Remove the {self._noun} {tag}"))
        return chip

    def _remove(self, tag: str) -> None:
        self._commit(each for each in self.value() if each != tag)

    def _commit(self, tags: Iterable[str]) -> None:
        self.set_value(tags)
        self.textChanged.emit()
        self.committed.emit()
