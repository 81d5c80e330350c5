"""PDF, Word, HTML and CSV."""

import csv
import zipfile
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from dateutil.parser import parse
from lxml import etree
from pypdfium2 import PdfDocument
from selectolax.lexbor import LexborHTMLParser

from benchmarks.readers.case import Case

_LINE = "We took the early ferry to the island and walked up to the lighthouse, number {}."
_WORD_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def _files(suffix: str, write_one: Callable[[Path], object], folder: Path, count: int) -> Path:
    for number in range(count):
        write_one(folder / f"document {number}{suffix}")
    return folder


def _each(bare: Callable[[Path], object], folder: Path) -> None:
    for path in folder.iterdir():
        bare(path)


def _write_pdf(path: Path, pages: int = 10) -> None:
    lines = " ".join(f"({_LINE.format(n)}) '" for n in range(45))
    text = f"BT /F 10 Tf 15 TL 50 780 Td {lines} ET"
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{n + 4} 0 R" for n in range(pages))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {pages}/Kids[{kids}]/MediaBox[0 0 595 842]/Resources{font}>>",
        f"<</Length {len(text)}>>stream\n{text}\nendstream",
        *["<</Type/Page/Parent 2 0 R/Contents 3 0 R>>"] * pages,
    ]
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
    # Saving adds the table of offsets.
    with PdfDocument(f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>".encode()) as pdf:
        pdf.save(path)


def _bare_pdf(path: Path) -> list[str]:
    with PdfDocument(path) as pdf:
        return [page.get_textpage().get_text_range() for page in pdf]


def _write_word(path: Path) -> None:
    run = '<w:r><w:rPr><w:rFonts w:ascii="Calibri"/><w:sz w:val="22"/></w:rPr><w:t>{}</w:t></w:r>'
    paragraph = f'<w:p><w:pPr><w:jc w:val="both"/></w:pPr>{run.format(_LINE) * 3}</w:p>'
    body = "".join(paragraph.format(n, n, n) for n in range(200))
    xml = f'<w:document xmlns:w="{_WORD_NAMESPACE}"><w:body>{body}</w:body></w:document>'
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("[Content_Types].xml", "<Types/>")
        package.writestr("word/document.xml", xml)


def _bare_word(path: Path) -> str:
    with zipfile.ZipFile(path) as package:
        root = etree.fromstring(package.read("word/document.xml"))
    return "".join(element.text or "" for element in root.iter("{*}t"))


def _write_page(path: Path) -> None:
    menu = "".join(f'<li><a href="/{n}">Section {n}</a></li>' for n in range(100))
    text = "".join(f"<p>{_LINE.format(n) * 3} <a href='/{n}'>More</a></p>" for n in range(80))
    path.write_text(
        f'<!doctype html><meta charset="utf-8"><title>The island</title><script>{"x=1;" * 9000}'
        f"</script><nav><ul>{menu}</ul></nav><article>{text}</article><footer>{menu}</footer>"
    )


def _bare_page(path: Path) -> str:
    return LexborHTMLParser(path.read_bytes(), encoding=True).text()


def _write_table(layout: str, folder: Path, count: int) -> Path:
    path = folder / "statement.csv"
    with path.open("w", newline="") as stream:
        table = csv.writer(stream)
        table.writerow(["Date", "Description", "Amount", "Currency", "Balance", "City"])
        for n in range(count):
            time = (datetime(2015, 1, 1) + timedelta(minutes=97 * n)).strftime(layout)
            table.writerow([time, f"Café Lisboa, order {n}", "-4.50", "EUR", n, "Lisbon"])
    return path


def _bare_table(read_time: Callable[[str], datetime], path: Path) -> None:
    with path.open(newline="") as stream:
        for row in csv.DictReader(stream):
            read_time(row["Date"])


CASES = {
    "pdf": Case(partial(_files, ".pdf", _write_pdf), 60, "PDFium", partial(_each, _bare_pdf)),
    "docx": Case(
        partial(_files, ".docx", _write_word), 200, "zipfile, lxml", partial(_each, _bare_word)
    ),
    "html": Case(
        partial(_files, ".html", _write_page), 300, "selectolax", partial(_each, _bare_page)
    ),
    "csv": Case(
        partial(_write_table, "%Y-%m-%d %H:%M"),
        50_000,
        "csv.DictReader, fromisoformat",
        partial(_bare_table, datetime.fromisoformat),
    ),
    "csv-day-first": Case(
        partial(_write_table, "%d/%m/%Y %H:%M"),
        20_000,
        "csv.DictReader, dateutil",
        partial(_bare_table, partial(parse, dayfirst=True)),
    ),
}
