"""PDF files, each one document with a form feed between its pages."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from keepsake.records import Media, Problem, Record
from keepsake.sources.documents.document import dated_by_name, stated_time, title
from keepsake.sources.file import MEGABYTE, File, LeftOut, Unreadable, problem

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PDF_BYTES = 1024 * MEGABYTE

_SIGNATURE = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-\d")
_DATE = re.compile(r"(?:D:)?(\d{8})(\d{4}(?:\d\d)?)?(?:(Z)|([+-]\d\d)'?(\d\d)?)?")
_DAMAGED_PAGE = "The page is damaged. The rest of the document was imported."
_DYNAMIC_FORM = (
    "This form shows its content only in Adobe Reader. Print it to a new PDF there and import that."
)


def recognises(file: File) -> bool:
    return file.suffix == ".pdf" or bool(_SIGNATURE.match(file.head))


def read(file: File) -> Iterator[Record | Problem]:
    from keepsake.sources.documents import pdfium
    from keepsake.sources.media.pixels import THUMBNAIL_SIDE, as_jpeg

    data = file.contents(MAX_PDF_BYTES)
    pdf = pdfium.contents(data)
    if pdf.is_dynamic_form:
        yield problem(file.path, Unreadable(_DYNAMIC_FORM))
    for number in pdf.damaged:
        yield problem(file.path, Unreadable(_DAMAGED_PAGE), f"page {number}")
    text = "\f".join(pdf.pages) if any(pdf.pages) else ""
    if not text and not pdf.scans:
        raise LeftOut("The document is empty.")
    document = Record(
        text,
        kind="document",
        time=stated_time(_iso(pdf.created), _iso(pdf.modified)),
        title=title(pdf.title, text, file),
        whole_file=True,
    )
    if pdf.scans:
        cover = next(n for n in range(1, len(pdf.pages) + 1) if n not in pdf.damaged)
        media = Media(("ocr",), as_jpeg(pdfium.picture(data, cover, THUMBNAIL_SIDE)))
        document = replace(document, media=media, fingerprint=file.fingerprint())
    yield from dated_by_name(document, file)


def pictures(file: File) -> Iterator[tuple[float, "Image"]]:
    """The pages that are scans, each with its number."""
    from keepsake.sources.documents import pdfium
    from keepsake.sources.media.pixels import PICTURE_SIDE

    data = file.contents(MAX_PDF_BYTES)
    for number in pdfium.contents(data).scans:
        yield number, pdfium.picture(data, number, PICTURE_SIDE)


def _iso(date: str) -> str:
    """Respell D:20220403180542+02'00'. Some programs write their own way, which stays."""
    if not (match := _DATE.match(date)):
        return date
    day, clock, utc, hours, minutes = match.groups("")
    return f"{day}T{clock}{utc}{hours}{minutes}" if clock else day
