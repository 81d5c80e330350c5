"""Streams a table's rows as records, and then reports what was wrong with them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from keepsake.records import Problem, Record
from keepsake.sources.documents.table.columns import Columns, columns_of, count_known
from keepsake.sources.documents.table.layout import Layout, layout_of
from keepsake.sources.documents.table.row_records import RowRecords
from keepsake.sources.documents.table.row_times import RowTimes
from keepsake.sources.documents.table.rows import Row, Table
from keepsake.sources.file import File, LeftOut, Unreadable, problem
from keepsake.sources.times import AmbiguousDate

MAX_ROWS = 2_000_000

_SUFFIXES = {".csv", ".tsv", ".tab"}
_NOT_UTF8 = "The text is not in UTF-8 or UTF-16. Save the file as CSV UTF-8 and import it again."
_UNCLOSED = "A quote opens here and is never closed, so the line was imported as a row of its own."


@dataclass(slots=True)
class _Fault:
    """Rows that have the same thing wrong, to be reported once by the first of them."""

    line: int = 0
    cause: str = ""
    count: int = 0

    def note(self, line: int, cause: str) -> None:
        if not self.count:
            self.line, self.cause = line, cause
        self.count += 1

    def problems(self, file: File, outcome: str) -> Iterator[Problem]:
        if self.count:
            rows = "1 row was" if self.count == 1 else f"{self.count:,} rows were"
            cause = Unreadable(f"{rows} {outcome}. {self.cause}")
            yield problem(file.path, cause, f"line {self.line}")


def recognises(file: File) -> bool:
    return file.suffix in _SUFFIXES or (file.suffix == ".txt" and _is_tabbed_table(file.head))


def read(file: File) -> Iterator[Record | Problem]:
    if file.head.startswith(b"PK\x03\x04"):
        raise Unreadable("This is a workbook, despite its name. Save each sheet as CSV UTF-8.")
    layout = layout_of(file.head)
    if not _is_text(layout.header):
        raise Unreadable(_NOT_UTF8)
    columns = columns_of(layout.header)
    table = Table(file.stream, layout.separator)
    yield from _records(file, table, layout, columns)
    yield from (problem(file.path, Unreadable(_UNCLOSED), f"line {n}") for n in table.unclosed)
    yield from _left_out(file, layout, columns)


def _records(
    file: File, table: Table, layout: Layout, columns: Columns
) -> Iterator[Record | Problem]:
    times = RowTimes(table, layout, columns, file.date_order)
    records = RowRecords(layout.header, columns, file.path.stem)
    garbled, undecided, undated = _Fault(), _Fault(), _Fault()
    try:
        for line, cells in _body(table, layout):
            if not _is_text(cells):
                garbled.note(line, _NOT_UTF8)
                continue
            time = None
            try:
                time = times.of(cells)
            except AmbiguousDate as error:
                undecided.note(line, error.doubt)
            except Unreadable as error:
                undated.note(line, str(error))
            if record := records.of(cells, time):
                yield record
    except Unreadable as error:
        yield problem(file.path, error)
    yield from garbled.problems(file, "left out")
    yield from undated.problems(file, "imported without a date")
    for question in undecided.problems(file, "imported without a date"):
        yield replace(question, where=None, needs_date_order=True)


def _body(table: Table, layout: Layout) -> Iterator[Row]:
    """The rows under the header, padded so that every column has a cell."""
    width = len(layout.header) or max(map(len, layout.sample), default=0)
    count = 0
    for line, cells in table.rows():
        # Exports that were joined together repeat their header.
        if line <= layout.header_line or cells == layout.header:
            continue
        if (count := count + 1) > MAX_ROWS:
            raise Unreadable(
                f"The table has more than the limit of {MAX_ROWS:,} rows. "
                f"Nothing from line {line} on was read."
            )
        yield line, cells if len(cells) >= width else cells + [""] * (width - len(cells))
    if not count:
        raise LeftOut("The table has no rows.")


def _left_out(file: File, layout: Layout, columns: Columns) -> Iterator[Problem]:
    if layout.title_lines:
        cause = f"What is above the header on line {layout.header_line} was left out."
        yield problem(file.path, LeftOut(cause), f"line {layout.title_lines[0]}")
    for position in columns.secrets:
        cause = "Passwords are left out, so that no answer or export can show them."
        yield problem(file.path, LeftOut(cause), f"column {position + 1}")


def _is_tabbed_table(head: bytes) -> bool:
    """Excel's "Unicode text" and "tab-delimited text" are named .txt."""
    if b"\t" not in head[:200]:
        return False
    layout = layout_of(head)
    widths = {len(cells) for cells in layout.sample[:-1] or layout.sample}
    is_even = widths == {len(layout.header)} and not layout.title_lines
    return layout.separator == "\t" and is_even and count_known(layout.header) > 1


def _is_text(cells: list[str]) -> bool:
    try:
        "".join(cells).encode()
    except UnicodeEncodeError:
        return False
    return True
