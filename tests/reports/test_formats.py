"""Text stays text."""

import json
import re
from contextlib import closing

import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.errors import KeepsakeError
from keepsake.jobs import Job
from keepsake.reports import as_pdf
from tests.reports.reading import FORMATS, page_of, records_of, rows_of, text_of

MARKUP = (
    "</title></p><script>alert(1)</script>",
    '"><img src=x onerror=alert(1)> {{ 7*7 }} &amp;',
    '<font size="99"><a href="file:x">link</a></para>',
    r") Tj ET /JavaScript (\051 EMC",
)
FORMULAS = ("=1+1", "+SUM(A1)", "-2+3", "@SUM(A1)", "\t=1+1", "\r\n=1", "＝1", "a;=1+1", "a\t@F(1)")
ESCAPES = "red \x1b[31m \x1b]0;title\x07 \x9b2J \x7f"
SCRIPTS = ("Žluťoučký kůň", "Ελληνικά", "Привет", "東京の夏", "서울", "नमस्ते", "שלום", "مرحبا", "🎂")


@pytest.fixture
def hold(vault):
    """Puts each text in every field that an audit shows, and so in the history too."""

    def hold(*texts):
        for text in texts:
            fields = dict.fromkeys(("text", "title", "author", "place", "ocr"), text)
            vault.memories.edit(vault.remember("plain").id, tags=[text], **fields)
            vault.models.language_model.enqueue(text)
            vault.chats.send(vault.chats.start().id, text)

    return hold


def test_html_gains_no_element_from_a_text(hold, export):
    hold("harmless")
    plain = {
        (node.tag, name) for node in page_of(export("html")).iter() for name in ["", *node.attrib]
    }
    hold(*MARKUP)
    for about in (None, MARKUP[0]):
        page = page_of(export("html", about=about))
        assert {(node.tag, name) for node in page.iter() for name in ["", *node.attrib]} <= plain
        assert all(link.startswith("#") for link in page.xpath("//@href"))
        assert MARKUP[0] in page.xpath("//article/p/text()")
    assert set(MARKUP) <= set(page_of(export("html")).xpath("//article/p/text()"))


def test_a_pdf_draws_markup_as_it_is(hold, export):
    hold(*MARKUP)
    file = export("pdf")
    assert all(markup in text_of(file) for markup in MARKUP)
    assert not re.search(rb"/Annots|/JavaScript|/URI", file.read_bytes())


@pytest.mark.parametrize("delimiter", ",;\t")
def test_no_cell_is_a_formula_however_the_file_is_split(hold, export, delimiter):
    hold(*FORMULAS, "x" * 16_000 + "=1+1")
    cells = [cell for row in rows_of(export("csv"), delimiter=delimiter) for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@＝"))]
    assert any("'=1+1" in cell for cell in cells)


def test_a_long_text_goes_on_in_further_rows(vault, export):
    text = vault.remember("🎂 word" * 6000).text
    rows = [row for row in records_of(export("csv")) if row["record"] in ("memory", "continued")]
    assert "".join(row["text"] for row in rows) == text
    assert max(len(row["text"].encode("utf-16-le")) // 2 for row in rows) <= 32_767


@pytest.mark.parametrize("form", FORMATS)
def test_no_control_character_reaches_a_terminal(hold, read, form):
    hold(ESCAPES)
    text = read(form)
    assert not re.search(r"[\x00-\x1f\x7f-\x9f]", text)
    assert (r"\u001b[31m" if form == "json" else "[U+001B][31m") in text


def test_json_keeps_every_character(vault, export):
    texts = [vault.remember(t).text for t in (*MARKUP, *FORMULAS, *SCRIPTS, ESCAPES, "a\u2028b")]
    written = export("json").read_text("utf-8")
    assert [memory["text"] for memory in json.loads(written)["memories"]] == texts
    assert written.splitlines() == written.split("\n")[:-1]


@pytest.mark.parametrize("form", FORMATS)
def test_every_script_can_be_read_back(vault, read, form):
    for text in SCRIPTS:
        vault.remember(text)
    text = read(form)
    # PDFium drops what lies beyond 16 bits from the text beneath.
    assert [script for script in SCRIPTS if script not in text] == ["🎂"] * (form == "pdf")


def test_a_pdf_says_when_it_cannot_draw_a_script(vault, export):
    notices = []
    for text, expected in (("Привет", 0), ("東京", 1)):
        vault.remember(text)
        file = export("pdf", job=Job(on_notice=notices.append))
        assert len(notices) == text_of(file).count("cannot draw") == expected


@given(st.text(st.sampled_from("iW 東🎂é"), max_size=400))
def test_wrapping_loses_nothing_and_keeps_within_the_width(text):
    lines = list(as_pdf._wrapped(text, 20_000))
    assert "".join(lines) == text
    assert all(sum(as_pdf._shape(one).width for one in line) <= 20_000.01 for line in lines)


def test_a_long_memory_runs_over_pages_and_keeps_to_the_margins(vault, export):
    vault.remember("W" * 3000 + " word" * 3000 + " finis")
    file = export("pdf")
    with closing(pypdfium2.PdfDocument(file)) as pdf:
        boxes = [drawn.get_bounds() for page in pdf for drawn in page.get_objects()]
        assert len(pdf) > 2
    assert all(left > 50 and right < 545 and bottom > 15 for left, bottom, right, _ in boxes)
    assert text_of(file).count("word") == 3000


@pytest.mark.parametrize("limit", ["MOST_RECORDS", "MOST_CHARACTERS"])
def test_a_pdf_past_its_limit_is_refused(life, export, monkeypatch, limit):
    monkeypatch.setattr(as_pdf, limit, 5)
    with pytest.raises(KeepsakeError, match="Narrow it, or export HTML"):
        export("pdf")
