import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from keepsake.sources.documents import pdf, pdfium
from keepsake.sources.file import in_memory

PICTURE = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 40> EI Q "
LOGO = PICTURE.replace("600 0 0 800", "60 0 0 80")


def printed(*lines):
    return "BT /F 12 Tf 14 TL 50 700 Td " + " ".join(f"({line}) '" for line in lines) + " ET "


def stream(content):
    return f"<</Length {len(content)}>>stream\n{content}\nendstream"


def make_pdf(*pages, info="", catalog="", trailer="", font="", extra="null"):
    """A page is its content, with or without more entries. `extra` is object 4."""
    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    resources = f"<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica{font}>>>>>>"
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 600 800]>>",
        f"<<{info}>>",
        extra,
    ]
    for page in pages:
        content, entries = (page, "") if isinstance(page, str) else page
        contents = f"/Contents {len(objects) + 2} 0 R/Resources{resources}"
        objects += [f"<</Type/Page/Parent 2 0 R{contents}{entries}>>", stream(content)]
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R/Info 3 0 R{trailer}>>".encode()


def letters_meaning(*codes):
    """Makes the font's A, B and so on stand for these UTF-16 codes."""
    pairs = " ".join(f"<{65 + n:X}> <{code}>" for n, code in enumerate(codes))
    cmap = f"begincmap {len(codes)} beginbfchar {pairs} endbfchar endcmap"
    return {"font": "/ToUnicode 4 0 R", "extra": stream(cmap)}


def test_pages_are_counted_by_form_feeds(read_file):
    data = make_pdf("", printed("Ferry", "at nine"), "", printed("Hotel"), "", info="/Author(PC)")
    [record] = read_file("Trip.pdf", data)
    assert record.text == "\fFerry\nat nine\f\fHotel\f"
    assert (record.kind, record.title, record.whole_file) == ("document", "Trip", True)
    assert record.author is record.time is record.media is record.fingerprint is None


def test_it_is_known_by_its_content(read_file):
    assert read_file("download", make_pdf(printed("Ferry")))[0].text == "Ferry"
    assert read_file("note.txt", "Every one starts with %PDF-1.4")[0].kind == "note"


def test_broken_words_are_joined(read_file):
    [record] = read_file("a.pdf", make_pdf(printed("the light-", "house in Baden-", "Baden")))
    assert record.text == "the lighthouse in Baden-Baden"


def test_ligatures_are_spelled_out_and_emoji_kept(read_file):
    data = make_pdf(printed("Arst BC"), **letters_meaning("FB01", "D83DDE00", "00B2"))
    assert read_file("a.pdf", data)[0].text == "first 😀²"


@pytest.mark.parametrize(
    ("date", "expected"),
    [
        ("D:20220403180542+02'00'", "2022-04-03T18:05:42+02:00"),
        ("D:20220403180542-05'30", "2022-04-03T18:05:42-05:30"),
        ("20220403180542", "2022-04-03T18:05:42"),
        ("D:20220403", "2022-04-03T00:00:00"),
        ("Sun Apr 03 18:05:42 2022", "2022-04-03T18:05:42"),
        ("D:19700101000000Z", "2021-06-07T00:00:00"),
        ("D:29990101000000", "2021-06-07T00:00:00"),
        ("D:00000000000000", "2021-06-07T00:00:00"),
    ],
)
def test_a_believable_date_comes_before_the_names(read_file, date, expected):
    data = make_pdf(printed("Lease"), info=f"/CreationDate({date})")
    assert read_file("lease 2021-06-07.pdf", data)[0].time.isoformat() == expected


@pytest.mark.parametrize(("stated", "title"), [("The lease", "The lease"), ("Slide 1", "scan7")])
def test_a_title_counts_if_the_text_bears_it_out(read_file, stated, title):
    data = make_pdf(printed("THE", "LEASE"), info=f"/Title({stated})")
    assert read_file("scan7.pdf", data)[0].title == title


def test_form_values_and_comments_belong_to_their_page(read_file):
    def widget(entries):
        return f"<</Type/Annot/Subtype/Widget/Rect[0 0 9 9]{entries}>>"

    annotations = [
        widget("/FT/Tx/T(f1)/TU(Name)/V(Alice)"),
        widget("/FT/Tx/T(Unfilled)"),
        widget("/FT/Btn/T(Vegan)/V/Yes/AS/Yes/AP<</N<</Yes 4 0 R>>>>"),
        widget("/FT/Btn/T(Smoker)/V/Off/AS/Off/AP<</N<</Yes 4 0 R>>>>"),
        "<</Type/Annot/Subtype/Text/Rect[0 0 9 9]/Contents(Ask Jo)>>",
    ]
    form = (printed("Form"), f"/Annots[{''.join(annotations)}]")
    data = make_pdf(form, printed("End"), catalog="/AcroForm<</Fields[]>>", extra=stream(""))
    [record] = read_file("a.pdf", data)
    assert record.text == "Form\nName: Alice\nVegan: Yes\nComment: Ask Jo\fEnd"


def test_a_scan_waits_for_ocr(read_file):
    [record] = read_file("a.pdf", make_pdf(PICTURE, PICTURE))
    assert (record.text, record.media.stages) == ("", ("ocr",))
    assert Image.open(io.BytesIO(record.media.thumbnail)).size == (240, 320)
    assert record.fingerprint != read_file("a.pdf", make_pdf(PICTURE))[0].fingerprint


def test_only_the_scanned_pages_are_rendered():
    data = make_pdf(
        LOGO + printed("Dear Ana"),
        (PICTURE, "/Rotate 90"),
        "",
        PICTURE + printed("Scanned with my phone"),
        PICTURE + printed(*["A scan that already has its text layer."] * 9),
        printed("AAAA AAAA"),
        **letters_meaning("E001"),
    )
    pictures = [(n, image.size, image.mode) for n, image in pdf.pictures(in_memory("a.pdf", data))]
    upright = ((1500, 2000), "RGB")
    assert pictures == [(2, (2000, 1500), "RGB"), (4, *upright), (6, *upright)]


def test_threads_take_turns_and_an_abandoned_generator_holds_nothing():
    data = make_pdf(PICTURE, PICTURE, printed("Ferry"))
    abandoned = pdf.pictures(in_memory("a.pdf", data))
    next(abandoned)
    assert not pdfium._LOCK.locked()
    with ThreadPoolExecutor(4) as pool:
        texts = pool.map(lambda _: next(pdf.read(in_memory("a.pdf", data))).text, range(40))
        assert set(texts) == {"\f\fFerry"}


def test_a_locked_file_says_so(read_file):
    key = f"<{'ab' * 32}>"
    lock = f"<</Filter/Standard/V 1/R 2/P -4/O{key}/U{key}>>"
    data = make_pdf(printed("Pay"), trailer="/Encrypt 4 0 R/ID[<00><00>]", extra=lock)
    [problem] = read_file("a.pdf", data)
    assert "locked with a password" in problem.cause
    assert not problem.skipped


def test_a_damaged_page_keeps_its_place(read_file):
    data = make_pdf(printed("One"), printed("Two"), printed("Three")).replace(b" 7 0 R", b" 99 0 R")
    problem, record = read_file("a.pdf", data)
    assert (problem.where, record.text) == ("page 2", "One\f\fThree")


def test_unreadable_files_name_the_cause(read_file, monkeypatch):
    assert "damaged or incomplete" in read_file("a.pdf", make_pdf("")[:40])[0].cause
    assert read_file("a.pdf", make_pdf(""))[0].skipped
    monkeypatch.setattr(pdfium, "MAX_PAGES", 1)
    assert "limit of 1 pages" in read_file("a.pdf", make_pdf("", ""))[0].cause


@settings(max_examples=40)
@given(st.lists(st.text("ab -\f\\", max_size=8), max_size=4))
def test_no_text_adds_a_page(read_file, texts):
    pages = [printed(text.replace("\\", "\\\\")) for text in texts]
    [record] = read_file("a.pdf", make_pdf(*pages, printed("End")))
    assert record.text.split("\f")[len(texts) :] == ["End"]
