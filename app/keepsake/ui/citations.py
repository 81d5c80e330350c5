"""Buttons that open a memory: a thumbnail for a picture, and a chip for anything else."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QImage, QPainter, QPaintEvent

from keepsake.records import PICTURES, Hit
from keepsake.ui import icons, thumbnails, wording
from keepsake.ui.tasks import Lane
from keepsake.ui.theme import colors
from keepsake.ui.widgets.controls import Button, Handler
from keepsake.ui.widgets.layouts import Flow
from keepsake.ui.widgets.text import one_line, tooltip
from keepsake.ui.workspace import Workspace

Opener = Callable[[Hit], object]


class Thumbnail(Button):
    # The button's own border shows around the picture, for hover and focus.
    INSET = 2

    def __init__(self, hit: Hit, side: int, on_click: Handler) -> None:
        super().__init__("", on_click, look="thumbnail", name="thumbnail")
        self.hit = hit
        self.image: QImage | None = None
        self._side = side
        title = label(hit)
        self.setAccessibleName(f"{hit.memory.kind.capitalize()}: {title}")
        self.setToolTip(tooltip(wording.joined(title, hit.passage or hit.memory.body)))

    def sizeHint(self) -> QSize:
        return QSize(self._side, self._side)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        area = self.rect().adjusted(self.INSET, self.INSET, -self.INSET, -self.INSET)
        with QPainter(self) as painter:
            if self.image is None:
                glyph = QRect(0, 0, 28, 28)
                glyph.moveCenter(area.center())
                icons.paint(painter, self.hit.memory.kind, colors().muted, glyph)
                return
            thumbnails.paint(painter, self.image, area)
            if self.hit.memory.kind == "video":
                thumbnails.paint_video_badge(painter, area, wording.position(self.hit))


class Gallery(Flow):
    """The photos and videos among the hits."""

    GAP = 3

    def __init__(self, workspace: Workspace, hits: Sequence[Hit], side: int, opener: Opener):
        super().__init__()
        self.tiles = [
            Thumbnail(hit, side, partial(opener, hit))
            for hit in hits
            if hit.memory.kind in PICTURES
        ]
        self.set_widgets(self.tiles)
        if ids := [tile.hit.memory.id for tile in self.tiles]:
            read = partial(thumbnails.squares, workspace.vault, ids, side)
            workspace.tasks.run(Lane.READ, self, read, self._fill)
        else:
            self.hide()

    def _fill(self, images: dict[str, QImage]) -> None:
        for tile in self.tiles:
            tile.image = images.get(tile.hit.memory.id)
            tile.update()


def chips(hits: Sequence[Hit], opener: Opener) -> list[Button]:
    """For the hits that a `Gallery` leaves out."""
    return [_chip(hit, opener) for hit in hits if hit.memory.kind not in PICTURES]


def _chip(hit: Hit, opener: Opener) -> Button:
    chip = Button(
        label(hit), partial(opener, hit), look="chip", icon=hit.memory.kind, name="citation"
    )
    chip.setToolTip(tooltip(hit.passage or hit.memory.body))
    return chip


def label(hit: Hit) -> str:
    position = wording.position(hit)
    heading = one_line(wording.heading(hit.memory), 32 if position else 36)
    return wording.joined(heading, wording.day(hit.memory.time), position)
