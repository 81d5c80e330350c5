"""Putting the pieces of text found in a picture into reading order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, pairwise

import numpy as np
from numpy.typing import NDArray

# Clockwise from the top left of the text, whichever way that is turned.
Corners = NDArray[np.float32]

# Columns of prose have this many lines side by side, each this many times as wide as it is high.
# A table's cells are narrower, and its rows stay together.
_COLUMN_LINES, _PROSE_WIDTH = 4, 9


@dataclass(frozen=True, slots=True)
class _Piece:
    text: str
    left: float
    right: float
    middle: float
    height: float

    @property
    def is_prose(self) -> bool:
        return self.right - self.left >= _PROSE_WIDTH * self.height

    def covers(self, x: float) -> bool:
        return self.left <= x <= self.right


def in_reading_order(found: Sequence[tuple[str, Corners]]) -> str:
    """A line for each printed line, also on a page that is askew or on its side."""
    x, y = np.sum([corners[1] - corners[0] for _, corners in found], axis=0)
    angle = np.arctan2(y, x)
    straighten = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    pieces = []
    for text, corners in found:
        xs, ys = (corners @ straighten).T
        height = float(np.linalg.norm(corners[3] - corners[0]))
        pieces.append(_Piece(text, xs.min(), xs.max(), ys.mean(), height))
    return "\n".join(_lines(pieces))


def _lines(pieces: Sequence[_Piece]) -> Iterator[str]:
    rows = _rows(pieces)
    gutter = _gutter(rows)
    if gutter is None:
        yield from map(_line, rows)
        return
    # A heading across the columns ends those above it.
    for across, band in groupby(rows, lambda row: any(piece.covers(gutter) for piece in row)):
        if across:
            yield from map(_line, band)
        else:
            columns = list(chain.from_iterable(band))
            yield from _lines([piece for piece in columns if piece.right < gutter])
            yield from _lines([piece for piece in columns if piece.left > gutter])


def _line(row: Sequence[_Piece]) -> str:
    return " ".join(piece.text for piece in row)


def _rows(pieces: Sequence[_Piece]) -> list[list[_Piece]]:
    rows: list[list[_Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.middle):
        first = rows[-1][0] if rows else None
        if first and piece.middle - first.middle < min(piece.height, first.height) / 2:
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def _gutter(rows: Sequence[Sequence[_Piece]]) -> float | None:
    """Where the space between two columns of prose runs, if there is one."""
    gaps = [
        (before.right, after.left)
        for row in rows
        for before, after in pairwise(row)
        if before.is_prose and after.is_prose
    ]
    # Lines end raggedly but start evenly, so the gutter is just before a start.
    lines_beside = {
        end - 1: sum(start < end - 1 < other_end for start, other_end in gaps) for _, end in gaps
    }
    best = max(lines_beside, key=lines_beside.__getitem__, default=None)
    return best if best is not None and lines_beside[best] >= _COLUMN_LINES else None
