"""Splits a table into rows of cells, and keeps one stray quote from swallowing the rest."""

import csv
import io
import json
from collections import deque
from collections.abc import Generator, Iterator
from typing import BinaryIO, TextIO

from keepsake.sources.file import MEGABYTE, Unreadable

MAX_LINE_CHARACTERS = 16 * MEGABYTE
# Each makes the lines after it be read twice.
MAX_UNCLOSED_QUOTES = 100

# The number of the line on which the row starts, and its cells.
Row = tuple[int, list[str]]

csv.field_size_limit(MAX_LINE_CHARACTERS)


class Table:
    """Bytes that are not valid UTF-8 come out as lone surrogates, so they spoil only their row."""

    def __init__(self, stream: BinaryIO, separator: str) -> None:
        self._stream = stream
        self._separator = separator
        # The lines on which a quote opened and never closed, as of the latest reading.
        self.unclosed: list[int] = []

    def rows(self) -> Generator[Row, None, None]:
        """Every row that is not empty, from the top, with its cells trimmed."""
        self.unclosed.clear()
        self._stream.seek(0)
        encoding = json.detect_encoding(self._stream.read(4))
        self._stream.seek(0)
        text = io.TextIOWrapper(self._stream, encoding, "surrogateescape")
        try:
            yield from self._split(text)
        except UnicodeDecodeError as error:
            raise Unreadable(
                "The text breaks off in the middle of a character. Nothing after that was read."
            ) from error
        finally:
            # Otherwise the wrapper would close the stream, which is the caller's.
            if not text.closed:
                text.detach()

    def _split(self, text: TextIO) -> Iterator[Row]:
        taken: list[str] = []
        returned: deque[str] = deque()

        def lines() -> Iterator[str]:
            while line := returned.popleft() if returned else text.readline(MAX_LINE_CHARACTERS):
                if len(line) == MAX_LINE_CHARACTERS:
                    raise Unreadable(
                        f"Line {number} is longer than the limit of {len(line):,} characters. "
                        "Nothing after it was read."
                    )
                taken.append(line)
                yield line

        number = 1
        reader = self._reader(lines(), strict=True)
        while True:
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error:
                if len(taken) > 1:
                    self._note_unclosed(number)
                returned.extendleft(reversed(taken[1:]))
                del taken[1:]
                cells = self._unquoted(taken[0])
                reader = self._reader(lines(), strict=True)
            cells = list(map(str.strip, cells))
            if any(cells):
                yield number, cells
            number += len(taken)
            taken.clear()

    def _unquoted(self, line: str) -> list[str]:
        """The cells of a line whose quotes do not follow the rules."""
        if line.count('"') % 2:
            return line.split(self._separator)
        return next(self._reader(iter([line]), strict=False))

    def _reader(self, lines: Iterator[str], *, strict: bool) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=strict)

    def _note_unclosed(self, number: int) -> None:
        self.unclosed.append(number)
        if len(self.unclosed) > MAX_UNCLOSED_QUOTES:
            raise Unreadable(
                f"More than {MAX_UNCLOSED_QUOTES} quotes are never closed, the first on line "
                f"{self.unclosed[0]}. Nothing after line {number} was read."
            )
