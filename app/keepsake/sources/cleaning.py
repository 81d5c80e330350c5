"""Makes text safe to store: one kind of newline, no NULs and no lone surrogates."""

import re
from dataclasses import replace
from typing import Any

from keepsake.records import Record

_SURROGATE = re.compile("[\ud800-\udfff]")
_TEXT_FIELDS = ("text", "source_id", "author", "address", "thread", "title", "place")
_LIST_FIELDS = ("recipients", "entities", "tags")


def clean_text(text: str) -> str:
    text = text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def clean_record(record: Record) -> Record:
    changed: dict[str, Any] = {}
    for name in _TEXT_FIELDS:
        if (text := getattr(record, name)) and (cleaned := clean_text(text)) != text:
            changed[name] = cleaned
    for name in _LIST_FIELDS:
        if texts := getattr(record, name):
            changed[name] = tuple(dict.fromkeys(filter(None, map(clean_text, texts))))
    return replace(record, **changed) if changed else record
