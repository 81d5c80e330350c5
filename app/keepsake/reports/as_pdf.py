"""The audit as a PDF. It is laid out in memory, and so has a limit."""

import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import IO, Any, NamedTuple

from keepsake.errors import KeepsakeError
from keepsake.reports import cards, visible
from keepsake.reports.contents import Contents

MOST_RECORDS, MOST_CHARACTERS = 25_000, 10_000_000

_FONT = "DejaVuSans"
_WIDTH, _HEIGHT, _MARGIN, _LABELS = 595, 842, 56, 68
_INK, _QUIET, _RULE, _ACCENT = "#24211d", "#6b645b", "#e0dbd2", "#8f4a1e"
_UNDRAWN = (
    "Characters that this PDF cannot draw are given by their Unicode numbers, in square brackets. "
    "The HTML audit shows them as they are."
)


def write(contents: Contents, stream: IO[bytes]) -> None:
    sections = cards.sections(contents)
    records = sum(section.size for section in sections)
    if records > MOST_RECORDS or contents.characters > MOST_CHARACTERS:
        raise KeepsakeError(
            f"A PDF holds at most {MOST_RECORDS:,} records and {MOST_CHARACTERS:,} characters, and "
            f"this audit has {records:,} and {contents.characters:,}. Narrow it, or export HTML."
        )
    pages = _Pages(stream)
    pages.write(cards.title(contents), 22)
    pages.write(cards.subtitle(contents), 9, _QUIET, gap=4)
    pages.write(" · ".join(f"{s.title}: {s.size:,}" for s in sections), 9, _ACCENT, gap=10)
    pages.write(f"What is included. {' '.join(contents.header['selection'])}", 9, gap=8)
    for section in sections:
        pages.begin_section(section.title)
        for card in section.cards:
            _draw(pages, card)
        if not section.size:
            pages.write("None.", 9, _QUIET, gap=4)
    pages.save()
    if pages.has_spelt_out:
        contents.job.notice(_UNDRAWN)


def _draw(pages: "_Pages", card: cards.Card) -> None:
    pages.rule()
    pages.write(card.heading, 10.5, _ACCENT)
    name = [card.anchor.replace("-", " ")] if card.anchor else []
    pages.write(" · ".join([*map(str.upper, card.badges), *name]), 7, _QUIET)
    pages.write(card.text, 9.5, gap=3)
    for index, (label, text, link) in enumerate(card.lines):
        target = link.replace("-", " ") if link else ""
        said = text if target in text else f"{text}, {target}"
        pages.write(said, 8, label="    " * label.islower() + label, gap=1 if index else 4)


class _Pages:
    """Draws strings as they are. ReportLab's paragraphs would read them as markup."""

    def __init__(self, stream: IO[bytes]) -> None:
        from reportlab.pdfgen.canvas import Canvas

        _font()
        self._canvas = Canvas(stream, pagesize=(_WIDTH, _HEIGHT), initialFontName=_FONT)
        self._canvas.setTitle("Memory audit")
        self._y: float = _HEIGHT - _MARGIN
        self._page_spells_out = self.has_spelt_out = False

    def begin_section(self, title: str) -> None:
        self._make_room(120)
        self._canvas.bookmarkHorizontalAbsolute(title, self._y)
        self._canvas.addOutlineEntry(title, title)
        self.write(title, 15, gap=22)

    def rule(self) -> None:
        self._make_room(70)
        self._canvas.setStrokeColor(_RULE)
        self._canvas.line(_MARGIN, self._y - 10, _WIDTH - _MARGIN, self._y - 10)
        self._y -= 13

    def write(
        self, text: str, size: float, colour: str = _INK, *, label: str = "", gap: float = 0
    ) -> None:
        if not text:
            return
        self._y -= gap
        left = _MARGIN + (_LABELS if label else 0)
        for line in _wrapped(text, (_WIDTH - _MARGIN - left) * 1000 / size):
            self._make_room(size * 1.4)
            self._y -= size * 1.4
            if label:
                self._put(_MARGIN, self._y, label, size, _QUIET)
            self._put(left, self._y, line, size, colour)
            label = ""

    def save(self) -> None:
        self._end_page()
        self._canvas.save()

    def _make_room(self, height: float) -> None:
        if self._y - height < _MARGIN:
            self._end_page()

    def _end_page(self) -> None:
        self._put(_MARGIN, 32, f"Memory audit · page {self._canvas.getPageNumber()}", 7, _QUIET)
        if self._page_spells_out:
            self._put(_MARGIN, 22, _UNDRAWN, 6.5, _QUIET)
            self.has_spelt_out = True
        self._canvas.showPage()
        self._y, self._page_spells_out = _HEIGHT - _MARGIN, False

    def _put(self, x: float, y: float, text: str, size: float, colour: str) -> None:
        self._canvas.setFont(_FONT, size)
        self._canvas.setFillColor(colour)
        drawn = "".join(_shape(character).drawn for character in text)
        if drawn == text:
            self._canvas.drawString(x, y, text)
            return
        # Searching and copying then give the characters themselves.
        self._canvas.addLiteral(f"/Span <</ActualText <FEFF{text.encode('utf-16-be').hex()}>>> BDC")
        self._canvas.drawString(x, y, drawn)
        self._canvas.addLiteral("EMC")
        self._page_spells_out = True


def _wrapped(text: str, width: float) -> Iterator[str]:
    """Lines, broken at spaces where there are any."""
    for paragraph in visible.text(text).expandtabs(4).split("\n"):
        start, used = 0, 0.0
        for position, character in enumerate(paragraph):
            used += _shape(character).width
            while used > width:
                end = paragraph.rfind(" ", start, position) + 1 or position
                yield paragraph[start:end]
                start, used = end, sum(_shape(one).width for one in paragraph[end : position + 1])
        yield paragraph[start:]


class _Shape(NamedTuple):
    drawn: str
    # In thousandths of the font's size.
    width: float


@cache
def _shape(character: str) -> _Shape:
    widths, code = _font().face.charWidths, ord(character)
    # Right-to-left scripts would come out backwards, and ReportLab maps only 16 bits to text.
    is_drawn = (
        code in widths
        and code <= 0xFFFF
        and unicodedata.bidirectional(character) not in ("R", "AL")
    )
    drawn = character if is_drawn else visible.spelt_out(character)
    return _Shape(drawn, sum(widths[ord(one)] for one in drawn))


@cache
def _font() -> Any:
    from reportlab.pdfbase import pdfmetrics, ttfonts

    font = ttfonts.TTFont(_FONT, Path(__file__).parent / "font" / f"{_FONT}.ttf")
    pdfmetrics.registerFont(font)
    return font
