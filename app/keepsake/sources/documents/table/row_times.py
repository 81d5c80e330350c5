"""When each of a table's rows happened."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from keepsake.records import DateOrder
from keepsake.sources.documents.table.columns import (
    Columns,
    is_other_date,
    says_date,
    says_moment,
    says_utc,
)
from keepsake.sources.documents.table.layout import Layout
from keepsake.sources.documents.table.rows import Table
from keepsake.sources.file import Unreadable
from keepsake.sources.times import AmbiguousDate, date_order, on_this_clock, parse_time

_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:\s*[ap]\.?m\.?)?", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_YEAR_FIRST = re.compile(r"\d{4}")
_DATE_SHAPE = re.compile(r"\d+[-/. ]+\w+[-/. ]+\d\d|\w+ \d\d?,? \d{4}")
_CELLS_TRIED = 20


@dataclass(frozen=True, slots=True)
class _DateColumn:
    position: int
    order: DateOrder | None
    is_utc: bool
    # The column with the time of day, if that has one of its own.
    clock: int | None


class RowTimes:
    def __init__(
        self, table: Table, layout: Layout, columns: Columns, answer: DateOrder | None
    ) -> None:
        positions = _date_positions(layout, columns)
        clock = columns.clock
        labels = dict(enumerate(layout.header))
        self._columns = [
            _DateColumn(
                position,
                _order_shown(table, layout, position) or answer,
                any(says_utc(labels.get(p, "")) for p in (position, clock) if p is not None),
                clock if position == positions[0] else None,
            )
            for position in positions
        ]

    def of(self, cells: list[str]) -> datetime | None:
        """From the best date column that is filled in. Raises `Unreadable` for a bad date."""
        for column in self._columns:
            # "Pending" and "n/a" are ways of leaving it empty.
            if not _DIGIT.search(spelling := cells[column.position]):
                continue
            if column.clock is not None and ":" not in spelling:
                clock = cells[column.clock]
                spelling = f"{spelling} {clock}" if _CLOCK.fullmatch(clock) else spelling
            time = parse_time(spelling, column.order)
            if column.is_utc and not time.tzinfo:
                time = time.replace(tzinfo=UTC)
            return on_this_clock(time) if time.tzinfo else time
        return None


def _date_positions(layout: Layout, columns: Columns) -> list[int]:
    if columns.dates:
        found = [p for p in columns.dates if _holds_dates(_candidate_dates(layout, p))]
        # A column that is called a date and cannot be read should be reported, not passed over.
        return found or [p for p in columns.dates if says_date(layout.header[p])][:1]
    if layout.header:
        # Under a name in another language, a table's own date is still its first column.
        candidates = [] if columns.kind == "contact" or is_other_date(layout.header[0]) else [0]
    else:
        candidates = list(range(max(map(len, layout.sample), default=0)))
    shaped = {p: list(filter(_DATE_SHAPE.match, _sampled(layout, p))) for p in candidates}
    found = [p for p in candidates if _holds_dates(shaped[p])]
    return found[:1] if len(found) == 1 or 0 in found else []


def _sampled(layout: Layout, position: int) -> list[str]:
    cells = (row[position] for row in layout.sample if position < len(row))
    return list(filter(_DIGIT.search, cells))[:_CELLS_TRIED]


def _candidate_dates(layout: Layout, position: int) -> list[str]:
    """Under "Sent" or "Data", ten digits are more likely an amount than a Unix time."""
    cells = _sampled(layout, position)
    return cells if says_moment(layout.header[position]) else [c for c in cells if not c.isdigit()]


def _holds_dates(cells: list[str]) -> bool:
    return bool(cells) and sum(map(_is_date, cells)) >= len(cells) / 2


def _is_date(cell: str) -> bool:
    try:
        parse_time(cell)
    except Unreadable as error:
        return isinstance(error, AmbiguousDate)
    return True


def _order_shown(table: Table, layout: Layout, position: int) -> DateOrder | None:
    """Reads the whole column, since its last row may be the first with a day above 12."""
    if all(map(_YEAR_FIRST.match, _sampled(layout, position))):
        return None
    return date_order(_whole_column(table, layout, position))


def _whole_column(table: Table, layout: Layout, position: int) -> Iterator[str]:
    # Damage is reported when the rows are imported, after those that come before it.
    with suppress(Unreadable):
        for line, cells in table.rows():
            if line > layout.header_line and position < len(cells):
                yield cells[position]
