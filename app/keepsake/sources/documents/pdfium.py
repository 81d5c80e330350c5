"""Every call into PDFium, which crashes if two threads are in it at once.

Each function opens and closes its document under one lock and returns plain values. So nothing is
left for an abandoned generator to hold, or for the garbage collector to close on another thread.
"""

import ctypes
import re
import threading
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

from PIL.Image import Image
from pypdfium2 import PdfDocument, PdfiumError, PdfPage, raw

from keepsake.sources.file import Unreadable

MAX_PAGES = 20_000

_LOCK = threading.Lock()
_LOCKED = "The PDF is locked with a password. Open it, save a copy without one, and import that."
_CAUSES = {
    raw.FPDF_ERR_PASSWORD: _LOCKED,
    raw.FPDF_ERR_SECURITY: "The PDF is locked with a certificate or copy protection.",
}
_DAMAGED = "The PDF is damaged or incomplete, or is not a PDF. Download or save it again."
# Scanners stamp a line of real text on a page, such as their name or the date.
_MAX_STAMP_CHARACTERS = 200
_MIN_SCAN_COVER = 0.25
# PDFium joins a word that is hyphenated over two lines, and leaves this in the hyphen's place.
_BROKEN_WORD = re.compile("\ufffe(.?)")
_LIGATURES = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]")
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f]")
# What a font gives that does not say which letters its shapes are.
_MEANINGLESS = re.compile("[\0-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_SILENT_ANNOTATIONS = {raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP}
_TICKED_FIELDS = {raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON}


@dataclass(slots=True)
class Contents:
    title: str
    created: str
    modified: str
    # An XFA form, whose pages are only a notice.
    is_dynamic_form: bool
    pages: list[str] = field(default_factory=list)
    # Both are page numbers, from 1.
    scans: list[int] = field(default_factory=list)
    damaged: list[int] = field(default_factory=list)


def contents(data: bytes) -> Contents:
    with _opened(data) as pdf:
        if len(pdf) > MAX_PAGES:
            raise Unreadable(f"The PDF has more than the limit of {MAX_PAGES:,} pages.")
        keys = (b"Title", b"CreationDate", b"ModDate")
        title, created, modified = (_string(raw.FPDF_GetMetaText, pdf, key) for key in keys)
        found = Contents(title, created, modified, pdf.get_formtype() == raw.FORMTYPE_XFA_FULL)
        for number in range(1, len(pdf) + 1):
            try:
                with closing(pdf[number - 1]) as page:
                    printed = _printed_text(page)
                    if _is_scan(page, printed):
                        found.scans.append(number)
                    found.pages.append(_tidied("\n".join([printed, *_annotations(page)])))
            except PdfiumError:
                found.pages.append("")
                found.damaged.append(number)
        if len(found.damaged) == len(found.pages):
            raise Unreadable(_DAMAGED)
        return found


def picture(data: bytes, number: int, longest_side: int) -> Image:
    with _opened(data) as pdf, closing(pdf[number - 1]) as page:
        # Sizes are rounded up, so aim a little short.
        scale = (longest_side - 0.5) / max(page.get_size())
        with closing(page.render(scale)) as bitmap:
            image: Image = bitmap.to_pil().convert("RGB")
            return image


@contextmanager
def _opened(data: bytes) -> Iterator[PdfDocument]:
    with _LOCK:
        try:
            pdf = PdfDocument(data)
        except PdfiumError as error:
            raise Unreadable(_CAUSES.get(error.err_code, _DAMAGED)) from error
        with pdf:
            pdf.init_forms()
            yield pdf


def _printed_text(page: PdfPage) -> str:
    text: str = page.get_textpage().get_text_range().strip()
    return "" if len(_MEANINGLESS.findall(text)) > len(text) / 3 else text


def _tidied(text: str) -> str:
    # The hyphen in "Baden-Württemberg" or "COVID-19" is part of the word.
    text = _BROKEN_WORD.sub(lambda m: f"-{m[1]}" if m[1] == m[1].upper() else m[1], text)
    text = _LIGATURES.sub(lambda m: unicodedata.normalize("NFKC", m[0]), text)
    return _CONTROLS.sub(" ", text.replace("\r\n", "\n").replace("\r", "\n")).strip()


def _is_scan(page: PdfPage, printed: str) -> bool:
    if not printed:
        # Letters drawn as outlines need OCR just as a picture does.
        return bool(raw.FPDFPage_CountObjects(page))
    if len(printed) > _MAX_STAMP_CHARACTERS:
        return False
    covered = 0.0
    for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        # Only the outermost object's bounds are in the page's own units.
        while image.container:
            image = image.container
        left, bottom, right, top = image.get_bounds()
        covered += (right - left) * (top - bottom)
    return bool(covered >= _MIN_SCAN_COVER * page.get_width() * page.get_height())


def _annotations(page: PdfPage) -> list[str]:
    """The page's comments and form values, which are no part of its printed text."""
    lines = []
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_WIDGET:
            lines.append(_form_value(page.formenv, annotation) if page.formenv else "")
        elif kind not in _SILENT_ANNOTATIONS:
            comment = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
            lines.append(comment and f"Comment: {comment}")
        raw.FPDFPage_CloseAnnot(annotation)
    return list(dict.fromkeys(filter(None, lines)))


def _form_value(form: object, widget: object) -> str:
    is_tickable = raw.FPDFAnnot_GetFormFieldType(form, widget) in _TICKED_FIELDS
    if is_tickable and not raw.FPDFAnnot_IsChecked(form, widget):
        return ""
    value = _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
    label = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget)
    return value and f"{label or _string(raw.FPDFAnnot_GetFormFieldName, form, widget)}: {value}"


def _string(getter: Callable[..., int], *arguments: object) -> str:
    """PDFium's getters first say how many bytes they need, and then fill them with UTF-16."""
    size = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    getter(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0").strip()
