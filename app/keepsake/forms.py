"""A memory's two forms: fields under a schema, and one paragraph of prose.

What no source, model or person has supplied is worked out from the text whenever the memory is
read. So it costs an import nothing, and is never out of date.
"""

import re
from dataclasses import replace
from typing import Any

from keepsake import moments, properties
from keepsake.days import MONTH_NAMES, WEEKDAY_NAMES, describe_day
from keepsake.records import ASSISTANT, ME, MEDIA, PICTURES, Form, Kind, Memory, Record

_CHARACTERS_READ = 2000
_LONGEST_SUMMARY = 160
_LONGEST_TITLE = 120
_LONGEST_HEADING = 400
_MOST_ENTITIES, _MOST_RECIPIENTS = 12, 3

_NOUNS: dict[Kind, str] = {
    "message": "A message",
    "email": "An email",
    "note": "A note",
    "document": "A document",
    "photo": "A photo",
    "video": "A video",
    "audio": "A voice recording",
    "event": "A calendar event",
    "contact": "A contact card",
}
# What people call them when they search.
_CALLED: dict[Kind, str] = {
    "photo": "photo picture",
    "video": "video",
    "audio": "voice recording",
    "event": "calendar",
    "contact": "contact",
}
_WRITERS = {ME: "me", ASSISTANT: "an AI"}
_WORD = r"[A-ZÀ-ÖØ-Þ][^\W\d_]++(?:-[^\W\d_]++)*+"
# At the start of a sentence every word has a capital, so only those within one tell.
_NAME = re.compile(rf"(?<=[^\W_A-Z][ ]|,[ ]){_WORD}(?: {_WORD})*+")
_NOT_NAMES = {*MONTH_NAMES, *WEEKDAY_NAMES, "OK"}
_GREETING = re.compile(r"(?:hi|hello|hey|dear)\b[^\n]{0,40}\n", re.IGNORECASE)
_SENTENCES = re.compile(r".{40,}[.!?。](?= |$)")
_MARKUP = re.compile(r"^#+ |\[\[|\]\]|\*\*", re.MULTILINE)


def completed(memory: Memory) -> Memory:
    """With the entities, summary and description that it lacks. A cleared one stays cleared."""
    opening = _opening(memory)
    derived: dict[str, Any] = {}
    if not memory.entities and "entities" not in memory.edited:
        derived["entities"] = _names(opening)
    if not memory.summary and "summary" not in memory.edited and memory.kind not in PICTURES:
        derived["summary"] = _shortened(opening) or None
    if "description" not in memory.edited:
        derived["description"] = _description(memory, derived.get("summary", memory.summary))
    return replace(memory, **derived)


def heading(memory: Memory, form: Form) -> str:
    """What the embedder and the reranker read before a passage, which alone may say too little."""
    if form == "descriptive":
        return introduction(memory)[:_LONGEST_HEADING]
    author = memory.author if memory.author != ME else None
    if memory.kind in MEDIA:
        # Its title is a file's name, which says nothing to a model.
        fields = [memory.kind, author, memory.place, *memory.tags]
    else:
        fields = [author, (memory.title or "")[:_LONGEST_TITLE]]
    return ", ".join(filter(None, fields))[:_LONGEST_HEADING]


def labels(memory: Record | Memory, form: Form) -> str:
    """The words that it is found by, besides those of its body."""
    if form == "descriptive":
        return introduction(memory)
    # What the body says already would count twice.
    unsaid = [name for name in memory.entities if not _says(memory, name)]
    if isinstance(memory, Memory):
        unsaid += [getattr(memory, n) for n in ("summary", "description") if n in memory.edited]
    fields = (memory.title, memory.place, *memory.tags, *unsaid, _CALLED.get(memory.kind))
    return "\n".join(filter(None, fields))


def introduction(memory: Record | Memory) -> str:
    """The descriptive form, without what the body goes on to say."""
    if isinstance(memory, Memory) and "description" in memory.edited and memory.description:
        return memory.description
    recipients = ", ".join(memory.recipients[:_MOST_RECIPIENTS])
    parts = [
        _NOUNS[memory.kind],
        memory.title and f" titled “{memory.title[:_LONGEST_TITLE]}”",
        memory.author and f" from {_WRITERS.get(memory.author, memory.author)}",
        recipients and f" to {recipients}",
        memory.time and f", dated {describe_day(memory.time)}",
        memory.place and f", in {memory.place}",
        ".",
        memory.tags and f" It is tagged {', '.join(memory.tags)}.",
    ]
    return "".join(part for part in parts if isinstance(part, str))


def _description(memory: Memory, summary: str | None) -> str:
    sentences = [introduction(memory)]
    if memory.kind in PICTURES:
        said, written = _shortened(moments.unmarked(memory.text)), _shortened(memory.ocr or "")
        sentences += [
            moments.unmarked(summary or ""),
            said and f"It says: “{said}”",
            written and f"The text in it reads: “{written}”",
        ]
    elif summary:
        sentences.append(summary if "summary" in memory.edited else f"It says: “{summary}”")
    return " ".join(" ".join(sentences).split())


def _says(memory: Record | Memory, name: str) -> bool:
    return name in memory.text or name in (memory.ocr or "")


def _opening(memory: Memory) -> str:
    text = (memory.text.strip() or memory.ocr or "")[:_CHARACTERS_READ]
    if memory.kind == "note":
        return _MARKUP.sub("", properties.split(text)[1].strip() or text)
    if memory.kind == "email" and (greeting := _GREETING.match(text)):
        return text[greeting.end() :]
    return moments.unmarked(text) if memory.kind in MEDIA else text


def _names(text: str) -> tuple[str, ...]:
    names = (name for name in dict.fromkeys(_NAME.findall(text)) if name not in _NOT_NAMES)
    return tuple(names)[:_MOST_ENTITIES]


def _shortened(text: str) -> str:
    """Its first sentences on one line, or failing that its first words."""
    text = " ".join(text[: 3 * _LONGEST_SUMMARY].split())
    if len(text) <= _LONGEST_SUMMARY:
        return text
    start = text[: _LONGEST_SUMMARY + 1].rpartition(" ")[0] or text[:_LONGEST_SUMMARY]
    sentences = _SENTENCES.match(start)
    return sentences[0] if sentences else f"{start}…"
