"""A row as a record that stands alone, with each cell named by its column."""

from datetime import datetime
from hashlib import blake2b

from keepsake.records import Record
from keepsake.sources.documents.table.columns import Columns


class RowRecords:
    def __init__(self, header: list[str], columns: Columns, table_name: str) -> None:
        self._columns = columns
        labels = (" ".join(label.split()).rstrip(":") for label in header)
        self._labels = [label and f"{label}: " for label in labels]
        is_chat = columns.kind == "message"
        self._title = None if is_chat else table_name
        self._thread = table_name if is_chat else None
        self._repeats: dict[str, int] = {}

    def of(self, cells: list[str], time: datetime | None) -> Record | None:
        """None for a row that held nothing but a password."""
        columns = self._columns
        for position in columns.secrets:
            cells[position] = ""
        if not (text := self._text(cells)):
            return None
        tags = _cell(cells, columns.tags)
        return Record(
            text,
            columns.kind,
            time=time,
            author=_cell(cells, columns.sender),
            thread=_cell(cells, columns.thread) or self._thread,
            title=" ".join(filter(None, map(cells.__getitem__, columns.title))) or self._title,
            place=_cell(cells, columns.place),
            tags=tuple(map(str.strip, tags.split(","))) if tags else (),
            fingerprint=self._fingerprint(text),
        )

    def _text(self, cells: list[str]) -> str:
        if not self._labels:
            return " | ".join(filter(None, cells))
        lines = [cell and label + cell for label, cell in zip(self._labels, cells, strict=False)]
        lines += cells[len(lines) :]
        if (position := self._columns.text) is not None:
            # What was said comes first, in its own words.
            del lines[position]
            lines.insert(0, cells[position])
        return "\n".join(filter(None, lines))

    def _fingerprint(self, text: str) -> str:
        """Two coffees on one day are two memories, and each is the same once its date is known."""
        digest = blake2b(text.encode(), digest_size=12).hexdigest()
        ordinal = self._repeats[digest] = self._repeats.get(digest, 0) + 1
        return f"{digest}-{ordinal}"


def _cell(cells: list[str], position: int | None) -> str | None:
    return None if position is None else cells[position] or None
