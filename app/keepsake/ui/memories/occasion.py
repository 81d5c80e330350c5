"""The trip or day out that the open memory belongs to."""

from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from keepsake.records import PICTURES, Filter, Hit, Occasion
from keepsake.ui import citations, wording
from keepsake.ui.widgets.controls import Button
from keepsake.ui.widgets.layouts import Flow, column, frame, refill, row
from keepsake.ui.widgets.text import ElidedLabel
from keepsake.ui.workspace import Workspace
from keepsake.vault import Vault

MOST_READ = 300
MOST_PICTURES, MOST_OTHERS = 12, 8
SIDE = 76


@dataclass(frozen=True, slots=True)
class Company:
    """An occasion, and some of its other memories."""

    occasion: Occasion
    others: tuple[Hit, ...]


def company_of(vault: Vault, memory_id: str) -> Company | None:
    occasion = vault.memories.occasion(memory_id)
    ids = [each for each in occasion.memories if each != memory_id] if occasion else []
    if not occasion or not ids:
        return None
    hits = [Hit(memory, 0, 0) for memory in vault.memories.get_many(ids[:MOST_READ])]
    pictures = [hit for hit in hits if hit.memory.kind in PICTURES][:MOST_PICTURES]
    others = [hit for hit in hits if hit.memory.kind not in PICTURES][:MOST_OTHERS]
    return Company(occasion, (*pictures, *others))


class OccasionView(QWidget):
    memory_requested = Signal(Hit)
    browse_requested = Signal(Filter)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("occasion")
        self._workspace = workspace
        self._company: Company | None = None
        self.heading = ElidedLabel(look="strong")
        self.summary = ElidedLabel(look="small")
        self._shown = column()
        days = Button("Show those days", self._browse, look="link", name="thoseDays")
        names = column(self.heading, self.summary, gap=2)
        top = row(names, days, grow=names)
        self.setLayout(column(frame(look="rule"), 2, top, self._shown, margins=(7, 6, 7, 8)))
        self.hide()

    def show_company(self, company: Company | None) -> None:
        if company == self._company:
            return
        self._company = company
        self.setVisible(company is not None)
        if company is None:
            self.heading.setText("")
            refill(self._shown, [])
            return
        occasion, opener = company.occasion, self.memory_requested.emit
        self.heading.setText(occasion.place)
        self.summary.setText(
            wording.joined(
                wording.days(occasion.first, occasion.last),
                wording.memories(len(occasion.memories)),
            )
        )
        gallery = citations.Gallery(self._workspace, company.others, SIDE, opener)
        chips = Flow(*citations.chips(company.others, opener))
        refill(self._shown, [part for part in (gallery, chips) if part.widgets])

    def _browse(self) -> None:
        if self._company:
            occasion = self._company.occasion
            self.browse_requested.emit(Filter(since=occasion.first, until=occasion.last))
