"""Word files (.docx), each one document."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from keepsake.records import Problem, Record
from keepsake.sources.documents.document import dated_by_name, stated_time, title
from keepsake.sources.file import MEGABYTE, Companion, File, LeftOut, TooLarge, Unreadable, problem

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

MAX_WORD_BYTES = 512 * MEGABYTE
# Both are for all the text parts together, unpacked. A thousand pages have a fifth of either.
MAX_XML_BYTES = 128 * MEGABYTE
MAX_TAGS = 5_000_000

_SUFFIXES = {".docx", ".docm", ".dotx", ".dotm"}
# A zip whose first member is one of an Office file's, and not an archive that holds such a file.
_PACKAGE = re.compile(rb"PK\x03\x04.{26}(?:\[Content_Types\]|_rels/|docProps/|word/)", re.DOTALL)
_WORD_MEMBER = re.compile(rb"PK\x03\x04.{26}word/(?:_rels/)?document\d*\.xml", re.DOTALL)
# In the order in which their text is given.
_PARTS = ("header", "document", "footnotes", "endnotes", "comments", "footer")
_PART = re.compile(rf"word/({'|'.join(_PARTS)})\d*\.xml")
_PROPERTIES = "docProps/core.xml"
_DAMAGED = "The Word file is damaged or incomplete. Download or save it again."
_DAMAGED_PART = "This part is damaged. The rest of the document was imported."


def recognises(file: File) -> bool:
    return file.suffix in _SUFFIXES or bool(
        _PACKAGE.match(file.head) and _WORD_MEMBER.search(file.head)
    )


def read(file: File) -> Iterator[Record | Problem]:
    from lxml import etree

    from keepsake.sources.documents.wordml import text_of

    # Word keeps this beside a document that is open.
    if file.path.name.startswith("~$"):
        raise Companion
    parser = etree.XMLParser(resolve_entities=False)
    texts = []
    properties: Element = etree.Element("none")
    for name, xml in _parts(file).items():
        try:
            root = etree.fromstring(xml, parser)
        except etree.XMLSyntaxError as error:
            if name.startswith("word/document"):
                raise Unreadable(_DAMAGED) from error
            yield problem(file.path, Unreadable(_DAMAGED_PART), name)
            continue
        if name == _PROPERTIES:
            properties = root
        else:
            texts.append(text_of(root))
    # First, even and odd pages each have a header, often the same one.
    text = "\n\n".join(dict.fromkeys(filter(None, texts)))
    if not text:
        raise LeftOut("The document has no text. If it is pictures, save it as a PDF.")
    stated = properties.findtext
    document = Record(
        text,
        kind="document",
        time=stated_time(stated("{*}created", ""), stated("{*}modified", "")),
        title=title(stated("{*}title", ""), text, file),
        whole_file=True,
    )
    yield from dated_by_name(document, file)


def _parts(file: File) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(file.contents(MAX_WORD_BYTES))) as package:
            found = [match for name in package.namelist() if (match := _PART.fullmatch(name))]
            if not any(match[1] == "document" for match in found):
                raise Unreadable("This is not a Word document, despite its name.")
            found.sort(key=lambda match: (_PARTS.index(match[1]), match[0]))
            names = [match[0] for match in found]
            names += {_PROPERTIES}.intersection(package.namelist())
            sizes = {name: package.getinfo(name).file_size for name in names}
            if sum(sizes.values()) > MAX_XML_BYTES:
                raise TooLarge("document's unpacked text", MAX_XML_BYTES)
            # Given no size, zipfile unpacks a part in full even if it claims to be small.
            parts = {name: package.open(name).read(size) for name, size in sizes.items()}
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise Unreadable(_DAMAGED) from error
    if sum(xml.count(b"<") for xml in parts.values()) > MAX_TAGS:
        raise Unreadable(f"The document has more than the limit of {MAX_TAGS:,} XML tags.")
    return parts
