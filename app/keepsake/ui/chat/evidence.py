"""Memories that stand beside a reply without being cited: those being read, and the nearest."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from keepsake import explaining
from keepsake.records import Hit
from keepsake.ui import citations, wording
from keepsake.ui.widgets.controls import Glyph, Tile
from keepsake.ui.widgets.layouts import Flow, Part, column, row
from keepsake.ui.widgets.text import ElidedLabel, Label, one_line
from keepsake.ui.workspace import Workspace

READING_THUMBNAIL_SIDE = 64


class MemoryRow(Tile):
    """Opens a memory. It shows what that is, and the start of the passage."""

    def __init__(
        self,
        hit: Hit,
        opener: citations.Opener,
        name: str,
        before: Sequence[Part] = (),
        after: Sequence[Part] = (),
    ) -> None:
        memory = hit.memory
        title = wording.joined(citations.label(hit), "in the trash" if memory.trashed else None)
        words = one_line(hit.passage or memory.body)
        text = column(ElidedLabel(title), ElidedLabel(words, "small"), gap=1)
        parts = (*before, Glyph(memory.kind, 16), text, *after)
        content = row(*parts, gap=10, margins=(10, 6, 10, 6), grow=text)
        super().__init__(title, partial(opener, hit), content, name)
        self.setProperty("look", "quiet")
        self.setAccessibleDescription(words)


class Nearest(QWidget):
    """Set apart from citations, which they must not be taken for."""

    def __init__(self, hits: Sequence[Hit], opener: citations.Opener) -> None:
        super().__init__()
        self.rows = [MemoryRow(hit, opener, "nearest") for hit in hits]
        for one in self.rows:
            one.setAccessibleName(f"Near, but not an answer: {one.accessibleName()}")
        heading = Label(explaining.NEAREST, "section", wrap=True)
        self.setLayout(column(heading, 4, *self.rows, gap=0, margins=(0, 6, 0, 0)))


class BeingRead(QWidget):
    def __init__(self, workspace: Workspace, hits: Sequence[Hit], opener: citations.Opener) -> None:
        super().__init__()
        self.setObjectName("beingRead")
        distinct = [*{hit.memory.id: hit for hit in hits}.values()]
        heading = Label(explaining.reading(len(distinct)), "section")
        self.setLayout(layout := column(heading, gap=6, margins=(0, 4, 0, 0)))
        layout.addWidget(citations.Gallery(workspace, distinct, READING_THUMBNAIL_SIDE, opener))
        layout.addWidget(Flow(*citations.chips(distinct, opener)))
