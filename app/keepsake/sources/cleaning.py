"""Makes text safe to store: one kind of newline, no NULs and no lone surrogates."""

import re
from dataclasses import replace
from operator import attrgetter
from typing import Any

from keepsake.records import Record

_SURROGATE = re.compile("[\ud800-\udfff]")
_TEXT_FIELDS = (
    *("text", "source_id", "author", "address", "thread", "title", "place"),
    *("ocr", "summary", "fingerprint"),
)
_LIST_FIELDS = ("recipients", "entities", "tags")
_texts = attrgetter(*_TEXT_FIELDS)
_lists = attrgetter(*_LIST_FIELDS)


def clean_text(text: str) -> str:
    text = text.replace("\0", "")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        text.encode()  # Many times quicker than searching for a surrogate.
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


def clean_record(record: Record) -> Record:
    """Also drops blank and repeated members from the record's lists."""
    # Nearly every record is clean, and one look at all its text is quicker than one per field.
    everything = "".join(filter(None, _texts(record)))
    if clean_text(everything) == everything and not any(_lists(record)):
        return record
    fields: dict[str, Any] = {}
    for name, text in zip(_TEXT_FIELDS, _texts(record), strict=True):
        fields[name] = text and clean_text(text)
    for name, texts in zip(_LIST_FIELDS, _lists(record), strict=True):
        fields[name] = tuple(dict.fromkeys(filter(None, map(clean_text, texts))))
    return replace(record, **fields)
