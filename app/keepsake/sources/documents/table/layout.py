"""Works out a table's separator and header from its first rows."""

import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from keepsake.sources.documents.table.columns import count_known
from keepsake.sources.documents.table.rows import Row, Table
from keepsake.sources.file import Unreadable

# Commas come last, since decimal commas can split rows as evenly as the real separator does.
_SEPARATORS = "\t;|,"
_EXCELS_LINE = re.compile(rb'[\x80-\xff]*"?sep=([\t!#-~])', re.IGNORECASE)
_SAMPLE_ROWS = 200
_MAX_TITLE_ROWS = 30
_VALUE = re.compile(r".{200}|[-+−(]?[$€£¥]?\s?\d|\S+@\S+\.|\w+://")
_YEAR = re.compile(r"(?:19|20)\d\d")


@dataclass(frozen=True, slots=True)
class Layout:
    separator: str
    # Empty if the table has none.
    header: list[str]
    # The line after which the data starts.
    header_line: int
    # The lines above the header, such as a title or an account's details.
    title_lines: list[int]
    sample: list[list[str]]


def layout_of(head: bytes) -> Layout:
    splits = {separator: _first_rows(head, separator) for separator in _SEPARATORS}
    separator = max(splits, key=lambda candidate: _fit(splits[candidate]))
    rows, start = splits[separator], 0
    # Without its NULs, UTF-16 reads as ASCII.
    if declared := _EXCELS_LINE.match(head[:64].replace(b"\0", b"")):
        separator, start = declared[1].decode(), 1
        rows = _first_rows(head, separator)[1:]
    cells_by_row = [cells for _, cells in rows]
    index = _header_index(cells_by_row)
    if index is None:
        return Layout(separator, [], start, [], cells_by_row)
    line, header = rows[index]
    titles = [number for number, _ in rows[:index]]
    return Layout(separator, header, line, titles, cells_by_row[index + 1 :])


def _first_rows(head: bytes, separator: str) -> list[Row]:
    rows: list[Row] = []
    # The head may end in the middle of a character, and a wrong separator garbles the quotes.
    with suppress(Unreadable):
        rows.extend(islice(Table(io.BytesIO(head), separator).rows(), _SAMPLE_ROWS))
    return rows


def _fit(rows: list[Row]) -> tuple[int, ...]:
    """Best is a separator that reveals a header, and then one that splits many rows alike."""
    known = max((count_known(cells) for _, cells in rows[:_MAX_TITLE_ROWS]), default=0)
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    alike, width = max(((count, width) for width, count in widths.items()), default=(0, 0))
    return known if known > 1 else 0, alike, width, -len(rows)


def _header_index(rows: list[list[str]]) -> int | None:
    if not rows:
        return None
    filled = [[cell for cell in cells if cell] for cells in rows]
    widths = Counter(map(len, rows))
    # A spreadsheet pads its title rows with empty cells, and a stray separator widens a row.
    width = min(max(widths, key=lambda w: w * widths[w]), max(map(len, filled)))
    wide = [i for i, cells in enumerate(filled[:_MAX_TITLE_ROWS]) if len(cells) > width / 2]
    for index in wide:
        if count_known(filled[index]) > max(len(_values(filled[index])), 1):
            return index
    if not wide:
        return None
    first = wide[0]
    if width == 1:
        return first if count_known(filled[first]) else None
    return first if _could_be_header(rows[first], rows[first + 1 :]) else None


def _could_be_header(cells: list[str], below: list[list[str]]) -> bool:
    values = _values(cells)
    if values and not (len(values) > 1 and all(map(_YEAR.fullmatch, values))):
        return False
    others = (row for row in below if row != cells)
    recurs = any(a and a == b for row in others for a, b in zip(cells, row, strict=False))
    return bool(below) and not recurs


def _values(cells: list[str]) -> list[str]:
    return list(filter(_VALUE.match, cells))
