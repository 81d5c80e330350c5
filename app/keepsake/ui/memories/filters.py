"""The chips that narrow the memory list."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from itertools import islice
from pathlib import PurePath
from typing import Any, cast

from PySide6.QtCore import QDate, Signal
from PySide6.QtWidgets import QDateEdit, QMenu, QWidgetAction

from keepsake.records import Facets, Filter
from keepsake.ui import wording
from keepsake.ui.widgets.controls import Button, Field, add_entry, menu
from keepsake.ui.widgets.dialogs import Dialog
from keepsake.ui.widgets.layouts import Flow, row
from keepsake.ui.widgets.text import Label, one_line

MOST_LISTED = 12


class FilterBar(Flow):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("filters")
        self.filter = Filter()
        self.kind = FacetChip(
            "Kind", lambda kind: self._change(kinds=(kind,) if kind else ()), str.capitalize
        )
        self.person = FacetChip("Person", lambda name: self._change(person=name), wording.person)
        self.place = FacetChip("Place", lambda place: self._change(place=place), str)
        self.tag = FacetChip("Tag", lambda tag: self._change(tag=tag), str)
        self.dates = MenuChip("Date")
        self.dates.setMenu(
            menu(
                self.dates,
                {
                    "Any date": partial(self._change, since=None, until=None),
                    "Past week": partial(self._look_back, 7),
                    "Past month": partial(self._look_back, 31),
                    "Past year": partial(self._look_back, 366),
                    "Between…": self._ask_for_dates,
                },
            )
        )
        self.pinned = _chip("Pinned", "pin", lambda: self._change(pinned=not self.filter.pinned))
        self.trash = _chip("Trash", "trash", lambda: self._change(trashed=not self.filter.trashed))
        self.source = _chip("Source", "close", partial(self._change, source=None))
        self.clear = Button("Clear", partial(self.set_filter, Filter()), look="link", name="clear")
        self.set_widgets(
            [
                *(self.kind, self.person, self.place, self.tag, self.dates),
                *(self.pinned, self.trash, self.source, self.clear),
            ]
        )
        self.set_filter(self.filter)

    def set_facets(self, facets: Facets) -> None:
        self.kind.counts = {str(kind): count for kind, count in facets.kinds.items()}
        self.person.counts = facets.people
        self.place.counts = facets.places
        self.tag.counts = facets.tags

    def let_go(self) -> None:
        for chip in (self.person, self.place, self.tag):
            chip.let_go()

    def set_filter(self, where: Filter) -> None:
        self.filter = where
        self.kind.show_choice(next(iter(where.kinds), None))
        self.person.show_choice(where.person)
        self.place.show_choice(where.place)
        self.tag.show_choice(where.tag)
        period = f"{wording.day(where.since)} – {wording.day(where.until) or 'now'}"
        self.dates.relabel(period if where.since else "Date")
        self.dates.setChecked(where.since is not None)
        self.pinned.setChecked(where.pinned)
        self.trash.setChecked(where.trashed)
        self.source.relabel(one_line(PurePath(where.source or "").name, 28))
        self.source.setChecked(True)
        self.source.setVisible(where.source is not None)
        self.clear.setVisible(where != Filter())
        self.changed.emit()

    def _change(self, **fields: Any) -> None:
        self.set_filter(replace(self.filter, **fields))

    def _look_back(self, days: int) -> None:
        self._change(since=date.today() - timedelta(days), until=None)

    def _ask_for_dates(self) -> None:
        def accept() -> None:
            since, until = sorted(cast(date, each.date().toPython()) for each in (first, last))
            self._change(since=since, until=until)

        first = _date_field("From", self.filter.since or date.today() - timedelta(31))
        last = _date_field("To", self.filter.until or date.today())
        fields = row(first, Label("to", "muted"), last)
        fields.setStretchFactor(first, 1)
        fields.setStretchFactor(last, 1)
        Dialog(
            self, "Between two dates", "Both days are included.", fields, verb="Show", then=accept
        ).open()


class MenuChip(Button):
    """Checked while its filter is set; a click only opens its menu."""

    def __init__(self, title: str) -> None:
        super().__init__(title, look="chip", name=f"filter{title}")
        self.setCheckable(True)

    def nextCheckState(self) -> None:
        pass


class FacetChip(MenuChip):
    """Offers the commonest values, and a field to find the others."""

    def __init__(
        self, title: str, choose: Callable[[str | None], None], spell: Callable[[str], str]
    ) -> None:
        super().__init__(title)
        self.counts: Mapping[str, int] = {}
        self._title = title
        self._choose = choose
        self._spell = spell
        self._menu = QMenu(self)
        self.finder = Field(f"Find a {title.lower()}")
        self.finder.textChanged.connect(self._list_values)
        # Always shown: hiding the entry leaves its field, disabled, on top of the next one.
        finder_entry = QWidgetAction(self._menu)
        finder_entry.setDefaultWidget(self.finder)
        self._menu.addAction(finder_entry)
        self._menu.aboutToShow.connect(self._open)
        self.setMenu(self._menu)

    def show_choice(self, value: str | None) -> None:
        self.relabel(one_line(self._spell(value), 24) if value else self._title)
        self.setChecked(value is not None)

    def let_go(self) -> None:
        self.counts = {}
        self.finder.setText("")
        self._list_values()

    def _open(self) -> None:
        self.finder.clear()
        self._list_values()
        self.finder.setFocus()

    def _list_values(self) -> None:
        for entry in self._menu.actions()[1:]:
            self._menu.removeAction(entry)
            entry.deleteLater()
        add_entry(self._menu, f"Any {self._title.lower()}", partial(self._choose, None))
        wanted = self.finder.text().casefold()
        matches = (each for each in self.counts if wanted in self._spell(each).casefold())
        for value in islice(matches, MOST_LISTED):
            count = f"{self.counts[value]:,}"
            add_entry(self._menu, self._spell(value), partial(self._choose, value), count)
        _finder, _any, *listed = self._menu.actions()
        if wanted and listed:
            self._menu.setActiveAction(listed[0])


def _chip(title: str, icon: str, on_click: Callable[[], None]) -> Button:
    chip = Button(title, on_click, look="chip", icon=icon, name=f"filter{title}")
    chip.setCheckable(True)
    return chip


def _date_field(name: str, value: date) -> QDateEdit:
    field = QDateEdit(QDate(value.year, value.month, value.day))
    field.setAccessibleName(name)
    field.setDisplayFormat("yyyy-MM-dd")
    field.setButtonSymbols(QDateEdit.ButtonSymbols.NoButtons)
    return field
