"""Apple Journal's export: a page for each entry, and an index of them."""

import re
from collections.abc import Iterator

from keepsake.records import ME, Problem, Record
from keepsake.sources.documents import webpage
from keepsake.sources.documents.document import stated_time
from keepsake.sources.file import Companion, File
from keepsake.sources.html import page_to_text
from keepsake.sources.notes import dated

_ENTRY = re.compile(rb"""class=.pageContainer.>\s*<div class=.pageHeader.>""")
_LINK = re.compile(rb"""<a\s[^<>]*?href=["']([^"']*["'])""")
_ENTRY_LINK = re.compile(rb"Entries/\d{4}-\d\d-\d\d")
_PLACES = ":is(.assetType_genericMap, .assetType_multiPinMap) .gridItemOverlayFooter"
_PEOPLE = ".assetType_contact .gridItemOverlayHeader"


def recognises(file: File) -> bool:
    return file.suffix in webpage.SUFFIXES and (bool(_ENTRY.search(file.head)) or _is_index(file))


def read(file: File) -> Iterator[Record | Problem]:
    if _is_index(file):
        raise Companion
    page = webpage.parsed(file)

    def texts(selector: str) -> list[str]:
        return [text for node in page.css(selector) if (text := " ".join(node.text().split()))]

    entry = Record(
        page_to_text(page.clone()),
        # The header is in the phone's language. Failing that, the file's name has the day.
        time=stated_time(*texts(".pageHeader")),
        author=ME,
        title=next(iter(texts(".title")), None),
        place=next(iter(texts(_PLACES)), None),
        entities=tuple(texts(_PEOPLE)),
        whole_file=True,
    )
    yield from dated(entry, file)


def _is_index(file: File) -> bool:
    links = _LINK.findall(file.head) if file.path.name == "index.html" else []
    return bool(links) and all(map(_ENTRY_LINK.match, links))
