import binascii

import pytest
from hypothesis import given
from hypothesis import strategies as st


def card(*lines):
    return "\r\n".join(["BEGIN:VCARD", *lines, "END:VCARD", ""])


def test_a_card_reads_as_labelled_lines(read_file):
    (ana,) = read_file(
        "a.vcf",
        card(
            "VERSION:3.0",
            "UID:17",
            "FN:Mum",
            "N:Reis;Ana;;;",
            "PHOTO;ENCODING=b:QUJD\r\n QUJD",
            "ORG:Acme\\; Sons;Sales",
            "TEL;type=CELL;type=pref:+351 900",
            "item1.EMAIL;TYPE=INTERNET:ana@example.com",
            "item1.X-ABLabel:Choir",
            "ADR;TYPE=HOME:;;Rua Nova 5\\nFloor 2;Lisbon;;;Portugal",
            "item2.X-ABRELATEDNAMES:Jo",
            "item2.X-ABLabel:_$!<Spouse>!$_",
            "NOTE:Files in C:\\Users",
            "CATEGORIES:myContacts,Family",
        ),
    )
    assert ana.text.splitlines() == [
        "Mum",
        "Name: Ana Reis",
        "Organisation: Acme; Sons, Sales",
        "Phone (mobile): +351 900",
        "Email (Choir): ana@example.com",
        "Address (home): Rua Nova 5, Floor 2, Lisbon, Portugal",
        "Spouse: Jo",
        "Note: Files in C:\\Users",
    ]
    assert (ana.kind, ana.title, ana.source_id, ana.tags) == ("contact", "Mum", "17", ("Family",))
    assert (ana.time, ana.author) == (None, None)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("BDAY:19800322", "Birthday: 22 March 1980"),
        ("BDAY:--0229", "Birthday: 29 February"),
        ("BDAY;X-APPLE-OMIT-YEAR=1604:1604-03-22", "Birthday: 22 March"),
        ("BDAY:03/04/1980", "Birthday: 03/04/1980"),
        ('TEL;VALUE=uri;TYPE="work,voice":tel:+1-555', "Phone (work): +1-555"),
        ("RELATED;TYPE=friend;VALUE=text:Bo", "Friend: Bo"),
        ("X-ANDROID-CUSTOM:vnd.android.cursor.item/relation;Jo;14;;;", "Spouse: Jo"),
        (
            "NOTE;CHARSET=Windows-1252;QUOTED-PRINTABLE:Caf=E9=\r\n au lait=\r\n",
            "Note: Café au lait",
        ),
        ("AGENT:\r\nBEGIN:VCARD\r\nFN:Bo\r\nEND:VCARD\r\nTEL;HOME:5", "Phone (home): 5"),
        ("NOTE:One\r\nand two", "Note: One\nand two"),
    ],
)
def test_each_programs_spelling(read_file, line, words):
    (ana,) = read_file("a.vcf", card(line, "FN:Ana"))
    assert ana.text == f"Ana\n{words}"


def test_a_declared_character_set_and_the_same_file_saved_as_utf8(read_file):
    text = card("N;CHARSET=Windows-1252:Müller;Jörg")
    for encoding in ("cp1252", "utf-8"):
        assert read_file("a.vcf", text.encode(encoding))[0].title == "Jörg Müller"


def test_bad_cards_leave_the_rest(read_file):
    text = card("FN:Jörg") + card("VERSION:2.1") + "BEGIN:VCARD\nFN:Bo\n" + card("EMAIL:a@b.c")
    garbled, empty, bo, unended, nameless = read_file("a.vcf", text.encode("cp1252"))
    assert (garbled.where, garbled.skipped, empty.skipped) == ("line 1", False, True)
    assert (bo.title, unended.where, nameless.title) == ("Bo", "line 7", "a@b.c")


def test_a_note_that_quotes_a_card_is_a_note(read_file):
    assert read_file("a.txt", "Cards look like this:\n" + card("FN:Ana"))[0].kind == "note"


@given(st.text("aé語 ,;:=\\\n", min_size=1).filter(str.strip), st.integers(1, 9), st.booleans())
def test_any_note_survives_escaping_and_folding(read_file, note, width, quoted):
    value = note.strip().replace("\\", "\\\\").replace("\n", "\\n").replace(";", "\\;").encode()
    if quoted:
        escapes = [b"=" + binascii.hexlify(bytes([byte])).upper() for byte in value]
        line = b"NOTE;ENCODING=QUOTED-PRINTABLE:" + b"=\r\n".join(escapes)
    else:
        line = b"NOTE:" + b"\r\n ".join(value[n : n + width] for n in range(0, len(value), width))
    (ana,) = read_file("a.vcf", card("FN:Ana", "%s").encode() % line)
    assert ana.text == f"Ana\nNote: {note.strip()}"


def test_an_unknown_character_set_is_named(read_file):
    fault, bo = read_file("a.vcf", card("FN;CHARSET=runes;QUOTED-PRINTABLE:=E9") + card("FN:Bo"))
    assert (fault.cause, bo.title) == ("Its character set, 'runes', is unknown.", "Bo")
