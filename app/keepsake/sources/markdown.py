"""Markdown notes, with Obsidian's properties, tags and wikilinks."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from keepsake.properties import split
from keepsake.records import Problem, Record
from keepsake.sources import front_matter
from keepsake.sources.file import File, Unreadable
from keepsake.sources.front_matter import Properties
from keepsake.sources.notes import dated, kept_despite, plain_note
from keepsake.sources.times import parse_time

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_DATE_PROPERTIES = ("date", "created", "created_at", "date created", "creation date", "start")
_WIKILINK = re.compile(r"(?<!!)\[\[([^\[\]\n]+)\]\]")
# Anything up to the next space or punctuation, so that emoji and every script are allowed.
_TAG = re.compile(r"#(?<!\S#)([^\s!-,.:-@\[-^`{-~\u2010-\u2027\u3001-\u3011！，：；？]+)")
_CODE_OR_HTML = re.compile(r"(?<!`)(`++).+?(?<!`)\1(?!`)|</?[a-z][^<>\n]*>", re.DOTALL)


def recognises(file: File) -> bool:
    return file.suffix in {".md", ".markdown", ".mdown", ".mkd"}


def read(file: File) -> Iterator[Record | Problem]:
    # The text keeps its front matter: every property is findable, and editing one is a change.
    note = plain_note(file)
    header, body = split(note.text)
    properties: Properties = {}
    time = None
    try:
        properties = front_matter.parse(header)
        if dates := _values(properties, *_DATE_PROPERTIES):
            time = parse_time(dates[0])
    except Unreadable as error:
        yield kept_despite(error, file, "front matter")
    prose = _prose(body)
    linked = map(_target, _WIKILINK.findall(f"{header}\n{prose}"))
    note = replace(
        note,
        time=time,
        title=_joined(properties, "title") or note.title,
        author=_joined(properties, "author", "authors") or note.author,
        place=_joined(properties, "place", "location", "loc"),
        entities=(*_values(properties, "people", "attendees"), *linked),
        tags=(*_property_tags(properties), *_inline_tags(prose)),
    )
    yield from dated(note, file)


def _values(properties: Properties, *names: str) -> list[str]:
    """The values of the first of these properties that has any, with links made plain."""
    values = next(filter(None, map(properties.get, names)), [])
    return [_WIKILINK.sub(lambda link: _target(link[1]), value) for value in values]


def _joined(properties: Properties, *names: str) -> str | None:
    return ", ".join(_values(properties, *names)) or None


def _target(link: str) -> str:
    """The note's name in "folder/note#heading|alias"."""
    return re.split(r"#|\\?\|", link)[0].rpartition("/")[2].removesuffix(".md").strip()


def _property_tags(properties: Properties) -> list[str]:
    values = _values(properties, "tags", "tag")
    return [tag.strip() for value in values for tag in re.split("[,#]", value)]


def _inline_tags(prose: str) -> list[str]:
    return [tag for tag in _TAG.findall(_WIKILINK.sub("_", prose)) if not tag.isdecimal()]


def _prose(body: str) -> str:
    """The text outside code and HTML, where tags and links count."""
    if "[[" not in body and not _TAG.search(body):
        return ""
    blocks = (token.content for token in _block_parser().parse(body) if token.type == "inline")
    return "\n".join(_CODE_OR_HTML.sub("`", block) for block in blocks)


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable("inline")
