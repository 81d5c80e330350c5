"""Saved web pages and other HTML files, each one document."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from keepsake.records import Problem, Record
from keepsake.sources.documents import article
from keepsake.sources.documents.document import dated_by_name, stated_time
from keepsake.sources.file import MEGABYTE, File, LeftOut, Unreadable, problem
from keepsake.sources.html import check_depth, page_to_text

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser as Page

MAX_PAGE_BYTES = 128 * MEGABYTE
MAX_TAGS = 4_000_000

SUFFIXES = {".html", ".htm", ".xhtml"}
_OPENING = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s|<\?xml[^>]*>|<!--.*?-->)*+<(?:!doctype\s+html|html[\s>])",
    re.IGNORECASE | re.DOTALL,
)
# Best first. Each names the day of publication: a date in the text could be about anything.
_DATE_NAMES = (
    *("article:published_time", "datepublished", "citation_publication_date", "citation_date"),
    *("dc.date.issued", "dcterms.issued", "dcterms.created", "dc.date", "dcterms.date"),
    *("pubdate", "publishdate", "publish-date", "publish_date", "date", "created"),
)
_LINKED_DATA_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]+)"')
_MARKED_DATES = "[itemprop~=datePublished], time[pubdate], time.published, .dt-published"
_GARBLED = (
    "Some letters could not be read: the page names no encoding, or the wrong one. "
    "Save it from a browser that shows it correctly, and import it again."
)


def recognises(file: File) -> bool:
    return file.suffix in SUFFIXES or bool(_OPENING.match(file.head))


def read(file: File) -> Iterator[Record | Problem]:
    page = parsed(file)
    title = _title(page) or file.path.stem
    time = stated_time(*_dates(page))
    text = page_to_text(article.without_surroundings(page))
    if not text:
        raise LeftOut("The page has no text.")
    if "\ufffd" in text and "\ufffd".encode() not in file.contents(MAX_PAGE_BYTES):
        yield problem(file.path, Unreadable(_GARBLED))
    document = Record(text, kind="document", time=time, title=title, whole_file=True)
    yield from dated_by_name(document, file)


def parsed(file: File) -> "Page":
    from selectolax.lexbor import LexborHTMLParser

    data = file.contents(MAX_PAGE_BYTES)
    if data.count(b"<") > MAX_TAGS:
        raise Unreadable(f"The page has more than the limit of {MAX_TAGS:,} tags.")
    check_depth(data)
    return LexborHTMLParser(data, encoding=True)


def _title(page: "Page") -> str:
    nodes = (page.css_first(selector) for selector in ("title:not(svg *)", "h1"))
    return next(filter(None, (" ".join(node.text().split()) for node in nodes if node)), "")


def _dates(page: "Page") -> list[str]:
    named = {}
    for meta in reversed(page.tags("meta")):
        get = meta.attrs.sget
        named[(get("property") or get("name") or get("itemprop")).lower()] = get("content")
    dates = [named[name] for name in _DATE_NAMES if name in named]
    for script in page.css('script[type="application/ld+json"]'):
        dates += _LINKED_DATA_DATE.findall(script.text())[:1]
    marked = page.css(_MARKED_DATES) or page.css("article header time, time.entry-date")
    for node in marked[:1]:
        dates.append(node.attrs.sget("datetime") or node.attrs.sget("content") or node.text())
    return dates
