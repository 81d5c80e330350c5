import io
import zipfile
from datetime import UTC, datetime
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from keepsake.sources.documents import word

TRANSITIONAL = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
STRICT = "http://purl.oclc.org/ooxml/wordprocessingml/main"
OLD_CONTAINER = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504)


def run(text):
    return f"<w:r><w:t>{escape(text)}</w:t></w:r>"


def paragraph(text):
    return f"<w:p>{run(text)}</w:p>"


def make_docx(body, namespace=TRANSITIONAL, core=None, prolog="", **parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("[Content_Types].xml", "<Types/>")
        for name, xml in {"document": body, **parts}.items():
            root = f'<w:root xmlns:w="{namespace}" xmlns:mc="compatibility">{xml}</w:root>'
            package.writestr(f"word/{name}.xml", prolog + root)
        if core:
            package.writestr("docProps/core.xml", f'<core xmlns="dc">{core}</core>')
    return data.getvalue()


@pytest.mark.parametrize("namespace", [TRANSITIONAL, STRICT])
@pytest.mark.parametrize("name", ["a.docx", "a.doc", "download"])
def test_a_document(read_file, namespace, name):
    core = "<title>Lease</title><creator>PC</creator><created>2023-05-08T13:56:00Z</created>"
    [record] = read_file(name, make_docx(paragraph("Lease") + paragraph("Rent"), namespace, core))
    assert (record.text, record.title, record.kind) == ("Lease\nRent", "Lease", "document")
    assert record.time == datetime(2023, 5, 8, 13, 56, tzinfo=UTC)
    assert (record.author, record.whole_file) == (None, True)


def test_tables_keep_their_rows(read_file):
    def row(*cells):
        return f"<w:tr>{''.join(f'<w:tc>{paragraph(cell)}</w:tc>' for cell in cells)}</w:tr>"

    table = f"<w:tbl>{row('Day', 'Town', 'Hotel')}{row('Monday', '', 'Sol')}</w:tbl>"
    [record] = read_file("a.docx", make_docx(paragraph("Plan") + table + paragraph("End")))
    assert record.text == "Plan\nDay | Town | Hotel\nMonday |  | Sol\nEnd"
    assert record.time is None


def test_headers_notes_and_comments(read_file):
    data = make_docx(
        f'<w:p>{run("Rent")}<w:r><w:footnoteReference w:id="1"/></w:r></w:p>',
        footer1=paragraph("Ana Ruiz"),
        header1=paragraph("12 Harbour Road"),
        header2=paragraph("12 Harbour Road"),
        footnotes='<w:footnote w:id="0" w:type="separator"><w:p/></w:footnote>'
        f'<w:footnote w:id="1">{paragraph(" Monthly")}</w:footnote>',
        comments=f'<w:comment w:author="Jo">{paragraph("Too much")}</w:comment>',
    )
    assert read_file("a.docx", data)[0].text.split("\n\n") == [
        *("12 Harbour Road", "Rent[1]", "[1] Monthly", "Comment by Jo: Too much", "Ana Ruiz")
    ]


def test_a_text_box_is_read_once_and_splits_no_word(read_file):
    box = f"<w:txbxContent>{paragraph('Boxed')}</w:txbxContent>"
    versions = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    anchor = f"<w:r><mc:AlternateContent>{versions}</mc:AlternateContent></w:r>"
    [record] = read_file("a.docx", make_docx(f"<w:p>{run('Light')}{anchor}{run('house')}</w:p>"))
    assert record.text == "Lighthouse\nBoxed"


def test_changes_are_accepted_and_codes_left_out(read_file):
    body = (
        "<w:p><w:pPr><w:numPr/><w:tabs><w:tab/></w:tabs></w:pPr>"
        f"<w:del><w:r><w:delText>900</w:delText></w:r></w:del><w:moveFrom>{run('x')}</w:moveFrom>"
        f"<w:ins>{run('950')}</w:ins><w:r><w:tab/><w:instrText>PAGE</w:instrText></w:r>"
        f"{run('euros')}</w:p>"
    )
    assert read_file("a.docx", make_docx(body))[0].text == "- 950\teuros"


def test_entities_read_no_other_file(read_file, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("canary")
    prolog = f'<!DOCTYPE r [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    [record] = read_file("a.docx", make_docx("<w:p><w:t>Hi&e;</w:t></w:p>", prolog=prolog))
    assert record.text == "Hi"


def test_a_damaged_footer_costs_only_itself(read_file):
    problem, record = read_file("a.docx", make_docx(paragraph("Rent"), footer1="<"))
    assert (problem.where, record.text) == ("word/footer1.xml", "Rent")


@pytest.mark.parametrize("limit", ["MAX_XML_BYTES", "MAX_TAGS"])
def test_limits(read_file, monkeypatch, limit):
    monkeypatch.setattr(word, limit, 1000)
    [problem] = read_file("a.docx", make_docx("<w:p/>" * 2000))
    assert "the limit of" in problem.cause


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.docx", b"Just text", "damaged or incomplete"),
        ("a.docx", make_docx("<"), "damaged or incomplete"),
        ("a.docx", make_docx(paragraph("Rent"))[:-30], "damaged or incomplete"),
        ("a.docx", make_docx("<w:p/>"), "no text"),
        ("a.docx", OLD_CONTAINER + "EncryptedPackage\0".encode("utf-16-le"), "password"),
        ("a.doc", OLD_CONTAINER + "WordDocument\0".encode("utf-16-le"), "Save it as .docx"),
        ("a.xls", OLD_CONTAINER + "Workbook\0".encode("utf-16-le"), "CSV"),
        ("Thumbs.bin", OLD_CONTAINER, "cannot read this kind"),
    ],
    ids=["text", "bad XML", "cut", "empty", "locked", "doc", "xls", "other"],
)
def test_unreadable_files_say_what_to_do(read_file, name, content, cause):
    [problem] = read_file(name, content)
    assert cause in problem.cause


def test_words_lock_file_is_passed_over(read_file):
    assert read_file("~$ease.docx", b"\x03Ana") == []


@settings(max_examples=40)
@given(st.lists(st.text(st.characters(categories=["L", "P", "S"]), min_size=1), min_size=1))
def test_paragraphs_come_back(read_file, texts):
    [record] = read_file("a.docx", make_docx("".join(map(paragraph, texts))))
    assert record.text.split("\n") == texts
