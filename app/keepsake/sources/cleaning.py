"""Makes text safe to store: one kind of newline, no NULs and no lone surrogates."""

import re
from operator import attrgetter

from keepsake.records import Record

_SURROGATE = re.compile("[\ud800-\udfff]")
_TEXT_FIELDS = (
    *("text", "source_id", "author", "address", "thread", "title", "place"),
    *("ocr", "summary", "fingerprint"),
)
_texts = attrgetter(*_TEXT_FIELDS)


def clean_text(text: str) -> str:
    text = text.replace("\0", "")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.isascii():
        return text
    try:
        text.encode()  # Many times quicker than searching for a surrogate.
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


def clean_record(record: Record) -> Record:
    """Cleans it in place, and drops blank and repeated members from its lists."""
    # Nearly every record is clean, and one look at all its text is quicker than one per field.
    everything = "".join(filter(None, _texts(record)))
    if clean_text(everything) != everything:
        for name, text in zip(_TEXT_FIELDS, _texts(record), strict=True):
            setattr(record, name, text and clean_text(text))
    record.recipients = record.recipients and _clean_list(record.recipients)
    record.entities = record.entities and _clean_list(record.entities)
    record.tags = record.tags and _clean_list(record.tags)
    return record


def _clean_list(texts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(clean_text, texts))))
