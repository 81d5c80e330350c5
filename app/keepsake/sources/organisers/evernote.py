"""Evernote's export (.enex), cut into notes before parsing so that a damaged one harms no other."""

import binascii
import html
import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import TextIO
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser, fromstring

from keepsake.records import ME, Problem, Record
from keepsake.sources import places
from keepsake.sources.file import (
    MEGABYTE,
    Attachment,
    File,
    LeftOut,
    TooLarge,
    Unreadable,
    kept_without,
    problem,
)
from keepsake.sources.organisers import whereabouts
from keepsake.sources.organisers.decoding import opening, raw, text_stream, utf8
from keepsake.sources.organisers.enml import enml_to_text
from keepsake.sources.organisers.wording import checkbox, joined, labelled, with_addresses
from keepsake.sources.times import parse_time

# Evernote allows a note 200 MB, which is a third more in base64.
MAX_NOTE_BYTES = 300 * MEGABYTE

_CHUNK_CHARACTERS = MEGABYTE
_ROOT = re.compile(r"(?:<[?!][^<>]*+>\s*+)*+<en-export\b")
_EDGE = re.compile(r"</?note>")
_LONGEST_EDGE = len("</note>")
# What Evernote lets into titles and tags though XML forbids it, such as &nbsp; and a bare &.
_NOT_XML = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)(?:#?\w+;)?|[\0-\x08\v\f\x0e-\x1f]")
_CONTROL = re.compile(r"[\0-\x1f]")
_CLIPPED = ("web.clip", "mail.", "clearly")
_SPACER_BYTES = 100
_ICON_BYTES = 8 * 1024


def recognises(file: File) -> bool:
    start = opening(file)
    return "<en-export" in start if file.suffix == ".enex" else bool(_ROOT.match(start))


def read(file: File) -> Iterator[Record | Problem | Attachment]:
    with text_stream(file) as stream:
        for number, markup in enumerate(_notes(stream), 1):
            where = f"note {number}"
            try:
                if isinstance(markup, Unreadable):
                    raise markup
                yield from _read_note(markup, file, where)
            except (Unreadable, ValueError, OverflowError) as error:
                yield problem(file.path, error, where)


def _notes(stream: TextIO) -> Iterator[str | Unreadable]:
    """Yield what is inside each <note>. Its content cannot hold that tag, even as CDATA."""
    cut_short = Unreadable("The note is cut short. Export the notebook again.")
    pieces: list[str] | None = None
    size = 0
    buffer = ""
    while chunk := stream.read(_CHUNK_CHARACTERS):
        buffer += chunk
        start = 0
        for edge in _EDGE.finditer(buffer):
            if pieces is not None:
                if edge[0] == "<note>":
                    yield cut_short
                elif size + edge.start() - start > MAX_NOTE_BYTES:
                    yield TooLarge("note", MAX_NOTE_BYTES)
                else:
                    pieces[:] = ["".join([*pieces, buffer[start : edge.start()]])]
                    yield pieces.pop()
            pieces = [] if edge[0] == "<note>" else None
            size, start = 0, edge.end()
        # The buffer may end in the middle of a tag.
        settled = max(start, len(buffer) - _LONGEST_EDGE)
        size += settled - start
        if pieces is not None and size <= MAX_NOTE_BYTES:
            pieces.append(buffer[start:settled])
        buffer = buffer[settled:]
    if pieces is not None:
        yield cut_short


def _read_note(markup: str, file: File, where: str) -> Iterator[Record | Problem | Attachment]:
    body, rest = _body_and_rest(_checked(markup))
    note, is_whole = _parsed(rest)
    if not is_whole:
        lost = "The note's XML is damaged. Its text was imported, but other parts may be missing."
        yield problem(file.path, Unreadable(lost), where)
    attributes = note.find("note-attributes")
    about = {} if attributes is None else {a.tag: (a.text or "").strip() for a in attributes}
    position = whereabouts.position(about.get("latitude"), about.get("longitude"))
    time = None
    try:
        time = _time(note, position)
    except Unreadable as error:
        yield problem(file.path, kept_without(error, "note"), where)
    yield (record := _record(note, body, about, time, position))
    for resource in note.findall("resource"):
        suffix = mimetypes.guess_extension(_field(resource, "mime")) or ""
        name = _field(resource, "resource-attributes/file-name") or f"attachment{suffix}"
        try:
            content = binascii.a2b_base64(resource.findtext("data", ""))
        except ValueError:
            yield problem(file.path, Unreadable(f"Its attachment {name} is damaged."), where)
        else:
            if content and not _is_decoration(resource, content, record):
                yield Attachment(name, content, record, where)


def _body_and_rest(markup: str) -> tuple[str, str]:
    """The body is taken out by hand, because Evernote often breaks the CDATA around it."""
    before, _, after = markup.partition("<content>")
    body, found, after = after.rpartition("</content>")
    if not found:
        return "", markup
    if "<![CDATA[" not in body:
        return html.unescape(body), before + after
    return body.replace("]]><![CDATA[", "").replace("<![CDATA[", "").replace(
        "]]>", ""
    ), before + after


def _parsed(markup: str) -> tuple[Element, bool]:
    """The note as far as it can be parsed, and whether that is all of it."""
    with suppress(ParseError):
        return fromstring(f"<note>{markup}</note>"), True
    builder = TreeBuilder()
    root = builder.start("export", {})
    try:
        XMLParser(target=builder).feed(f"<note>{_NOT_XML.sub(_as_xml, markup)}</note>")
    except ParseError:
        return root[0], False
    return root[0], True


def _is_decoration(resource: Element, content: bytes, parent: Record) -> bool:
    """Pages and mails bring their spacers and icons with them."""
    smallest = _SPACER_BYTES if parent.author == ME else _ICON_BYTES
    return _field(resource, "mime").startswith("image/") and len(content) < smallest


def _checked(text: str) -> str:
    return text if text.isascii() else utf8(raw(text))


def _as_xml(forbidden: re.Match[str]) -> str:
    return html.escape(_CONTROL.sub(" ", html.unescape(forbidden[0])))


def _record(
    note: Element,
    body: str,
    about: dict[str, str],
    time: datetime | None,
    position: whereabouts.Position | None,
) -> Record:
    resources = note.findall("resource")
    title = _field(note, "title")
    clipped = about.get("source", "").lower().startswith(_CLIPPED)
    tasks = (
        checkbox(_field(task, "taskStatus") == "completed") + _field(task, "title")
        for task in note.findall("task")
    )
    names = (_field(resource, "resource-attributes/file-name") for resource in resources)
    text = joined(
        "\n",
        [
            enml_to_text(body if clipped else with_addresses(body)) or title,
            *tasks,
            labelled("Source", about.get("source-url")),
            labelled("Attached", joined(", ", names)),
        ],
    )
    if not text and not resources:
        raise LeftOut("The note is empty.")
    created = _field(note, "created")
    return Record(
        text or "[Attachment]",
        # The export has no ids, and notes that were imported together share their second.
        source_id=f"{created}/{title}" if created else None,
        time=time,
        author=None if clipped else ME,
        title=title or None,
        place=whereabouts.place(about.get("place-name", ""), position),
        position=position,
        tags=tuple((tag.text or "").strip() for tag in note.findall("tag")),
    )


def _time(note: Element, position: whereabouts.Position | None) -> datetime | None:
    spelling = _field(note, "created") or _field(note, "updated")
    zone = places.zone_at(*position) if position else None
    return whereabouts.on_clock(parse_time(spelling), zone) if spelling else None


def _field(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()
