"""A long column of widgets, of which only the first few are built."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from keepsake.ui.widgets.controls import Button
from keepsake.ui.widgets.layouts import STRETCH, column, refill, row

Item = TypeVar("Item", bound=Hashable)
View = TypeVar("View", bound=QWidget)


class Paged(QWidget, Generic[Item, View]):
    """An item keeps its widget for as long as it is listed."""

    # The person has raised `limit`.
    extended = Signal()

    def __init__(
        self, make: Callable[[Item], View], first: int, more: str = "Show more", gap: int = 12
    ) -> None:
        super().__init__()
        self.limit = self._first = first
        self.views: dict[Item, View] = {}
        self.more = Button(more, self._extend, look="link", name="more")
        self._make = make
        self._items: Sequence[Item] = ()
        self._column = column(gap=gap)
        self.setLayout(column(self._column, row(self.more, STRETCH), gap=4))
        self.more.hide()

    def present(self, items: Sequence[Item]) -> None:
        self._items = items
        if (shown := list(items[: self.limit])) != list(self.views):
            self.views = {item: self.views.get(item) or self._make(item) for item in shown}
            refill(self._column, self.views.values())
        self.more.setVisible(len(items) > self.limit)

    def rewind(self) -> None:
        """The next `present` shows only the first few again."""
        self.limit = self._first

    def _extend(self) -> None:
        self.limit += max(self._first, 8)
        self.present(self._items)
        self.extended.emit()
