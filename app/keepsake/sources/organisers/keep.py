"""Google Keep's notes from Takeout, which writes each as JSON and again as a web page."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from keepsake.records import ME, Problem, Record
from keepsake.sources.file import (
    MEGABYTE,
    Companion,
    File,
    Folder,
    LeftOut,
    Unreadable,
    kept_without,
    problem,
)
from keepsake.sources.html import html_to_text
from keepsake.sources.json_stream import Object, items, keys_in_head
from keepsake.sources.organisers.whereabouts import on_clock
from keepsake.sources.organisers.wording import checkbox, joined, labelled
from keepsake.sources.times import parse_time

_TIMES = ("createdTimestampUsec", "userEditedTimestampUsec")
_FLAGS = {"isTrashed", "isPinned", "isArchived"}
_CONTENTS = {"textContent", "listContent"}
_PAGE = re.compile(rb'<body>\s*<div class="note[ "][^<>]*>\s*<div class="heading">')
_NEIGHBOURS_TO_CHECK = 5


def recognises(file: File) -> bool:
    keys = keys_in_head(file)
    if not keys.isdisjoint(_TIMES):
        return not keys.isdisjoint(_FLAGS | _CONTENTS)
    # A long note pushes its times out of the head.
    return (keys >= _FLAGS and not keys.isdisjoint(_CONTENTS)) or _is_companion(file)


def read(file: File) -> Iterator[Record | Problem]:
    if _is_companion(file):
        raise Companion
    try:
        yield from _notes(file)
    except (TypeError, AttributeError) as error:
        raise Unreadable("The note is not laid out as Google Keep writes them.") from error


def _notes(file: File) -> Iterator[Record | Problem]:
    for note in items(file, ""):
        if note.get("isTrashed"):
            raise LeftOut("The note is in Google Keep's trash.")
        title = " ".join(str(note.get("title") or "").split())
        text = _text(note) or title
        if not text:
            attached = " Its attachments are separate files." if note.get("attachments") else ""
            raise LeftOut(f"The note has no text.{attached}")
        # A time that Keep does not know is 0.
        created, edited = (str(note.get(key) or "") for key in _TIMES)
        time = None
        try:
            if spelling := created or edited:
                time = on_clock(parse_time(spelling), None).replace(microsecond=0)
        except Unreadable as error:
            yield problem(file.path, kept_without(error, "note"))
        yield Record(
            text,
            # A note has no id, but no two are made in the same microsecond.
            source_id=created or None,
            time=time,
            # Anyone on a shared note may have written in it.
            author=None if note.get("sharees") else ME,
            title=title or None,
            tags=tuple(label.get("name", "") for label in note.get("labels") or ()),
        )


def _text(note: Object) -> str:
    body = note.get("textContent") or ""
    if not body and (formatted := note.get("textContentHtml")):
        body = html_to_text(formatted)
    boxes = (
        checkbox(bool(item.get("isChecked"))) + item["text"]
        for item in note.get("listContent") or ()
        if item.get("text")
    )
    links = (
        labelled("Link", joined(" ", (link.get("title"), link.get("url"))))
        for link in note.get("annotations") or ()
    )
    return "\n".join(filter(None, [body.strip(), *boxes, *links]))


def _is_companion(file: File) -> bool:
    if file.folder is None:
        return False
    if file.suffix == ".html":
        return f"{file.path.stem}.json" in file.folder.names() and bool(_PAGE.search(file.head))
    return file.path.name == "Labels.txt" and _holds_notes(file.folder)


def _holds_notes(folder: Folder) -> bool:
    names = (name for name in folder.names() if name.endswith(".json"))
    for name in islice(names, _NEIGHBOURS_TO_CHECK):
        with suppress(Exception):  # A neighbour's fault is reported when its own turn comes.
            if b'"userEditedTimestampUsec"' in folder.read(name, MEGABYTE):
                return True
    return False
