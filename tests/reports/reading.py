"""Audits as another program reads them."""

import csv
from contextlib import closing

import pypdfium2
from lxml import html

FORMATS = ("html", "pdf", "json", "csv")


def text_of(file):
    """With single spaces, since a PDF breaks its lines anywhere."""
    if file.suffix == ".pdf":
        with closing(pypdfium2.PdfDocument(file)) as pdf:
            text = " ".join(page.get_textpage().get_text_range() for page in pdf)
    elif file.suffix == ".html":
        text = " ".join(page_of(file).body.itertext())
    else:
        text = file.read_text("utf-8")
    return " ".join(text.split())


def page_of(file):
    return html.fromstring(file.read_bytes())


def rows_of(file, **dialect):
    with file.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream, **dialect))


def records_of(file):
    names, *rows = rows_of(file)
    return [dict(zip(names, row, strict=True)) for row in rows]
