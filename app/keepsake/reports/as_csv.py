"""The audit as one table: a row for each record, and for each of its quotes, changes and uses."""

import codecs
import csv
import json
import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import IO, Any

from keepsake.reports import visible
from keepsake.reports.contents import Contents
from keepsake.store.auditing import Row

# Any other field goes into a last column, "details", as JSON.
_COLUMNS = (
    *("record", "id", "belongs_to", "time", "kind", "author", "title", "text", "trashed"),
    *("source", "imported", "subject", "attribute", "value", "status", "valid_from", "valid_to"),
    *("actor", "action", "before", "after", "reason", "memory", "answer", "question", "reply"),
)
_RECORDS = {
    "facts": "fact",
    "conflicts": "conflict",
    "memories": "memory",
    "summaries": "summary",
    "answers": "answer",
    "erasures": "erasure",
    "history": "history",
}
_PARTS = {"quotes": "quote", "changes": "change", "uses": "use"}
# Excel's cells hold 32,767 UTF-16 units, and an emoji takes two.
_LONGEST_CELL = 16_000
# A spreadsheet that is set to split at semicolons or tabs also starts cells within the text.
_FORMULA = re.compile(
    r"""\A(?=[\s\ufeff]*+[-=+@－＝＋＠])
        | (?<=[;\t\n])(?=[ "]*+(?:=|[-+@][^\s(|]{0,80}+[(|]))""",
    re.VERBOSE,
)


def write(contents: Contents, stream: IO[bytes]) -> None:
    # Without the byte order mark, Excel takes the file for the local code page.
    table = csv.writer(codecs.getwriter("utf-8-sig")(stream), quoting=csv.QUOTE_ALL)
    table.writerow([*_COLUMNS, "details"])
    for row in _rows(contents):
        cells = [row.pop(name, None) for name in _COLUMNS]
        details = {name: value for name, value in row.items() if value not in (None, [])}
        first, *further = zip_longest(*map(_pieces, [*cells, details or None]), fillvalue="")
        table.writerow(first)
        table.writerows(("continued", *rest) for _, *rest in further)


def _rows(contents: Contents) -> Iterator[Row]:
    header = dict(contents.header)
    time, text = header.pop("exported"), " ".join(header.pop("selection"))
    yield {"record": "audit", "time": time, "text": text} | header
    for name, rows in contents.sections.items():
        for row in rows():
            parts = {record: row.pop(key, ()) for key, record in _PARTS.items()}
            owner = f"{_RECORDS[name]} {row.get('id')}"
            yield row | {"record": _RECORDS[name]}
            for record, members in parts.items():
                yield from (part | {"record": record, "belongs_to": owner} for part in members)


def _pieces(value: Any) -> list[str]:
    """A value as inert cells: more than one if it is long, and none if it is empty."""
    if value is None:
        return []
    if isinstance(value, str):
        text = visible.text(value)
    else:
        text = visible.json_text(json.dumps(value, ensure_ascii=False))
    starts = range(0, len(text), _LONGEST_CELL)
    return [_FORMULA.sub("'", text[start : start + _LONGEST_CELL]) for start in starts]
