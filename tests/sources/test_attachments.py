import io
from datetime import UTC, datetime
from email.message import EmailMessage
from email.policy import SMTP
from zipfile import ZipFile

import pytest
from PIL import ExifTags, Image

from keepsake.records import Problem
from keepsake.sources import in_memory, pictures, sound

SENT = datetime(2023, 5, 8, 13, 56, tzinfo=UTC)
INVITATION = (
    "BEGIN:VCALENDAR\nMETHOD:{}\nBEGIN:VEVENT\nUID:7\nDTSTART:20230601T190000\n"
    "SUMMARY:Dinner\nEND:VEVENT\nEND:VCALENDAR\n"
)


def mail(files=(), number=1):
    message = EmailMessage()
    message["From"] = "Ana <ana@example.com>"
    message["Subject"] = "Trip"
    message["Date"] = SENT
    message["Message-ID"] = f"<{number}@example.com>"
    message.set_content("See the files.")
    for name, content in dict(files).items():
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return message


def jpeg(size, taken=None):
    exif, buffer = Image.Exif(), io.BytesIO()
    if taken:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
    Image.new("RGB", size, "teal").save(buffer, "JPEG", exif=exif)
    return buffer.getvalue()


@pytest.fixture
def attached(read_file):
    return lambda message: read_file("a.eml", bytes(message))[1:]


def test_an_attachment_is_the_senders_document_in_the_mails_thread(read_file):
    message = mail({"Plan 3/4.md": b"---\nauthor: me\n---\nFerry at nine"})
    parent, plan = read_file("a.eml", bytes(message))
    assert (plan.kind, plan.title, plan.whole_file) == ("document", "Plan 3-4.md", False)
    assert (plan.author, plan.address) == ("Ana", "ana@example.com")
    assert (plan.time, plan.time_origin, plan.thread) == (SENT, "source", parent.thread)
    assert plan.source_id.startswith(f"{parent.source_id}/")


def test_ids_are_distinct_and_the_same_in_every_export(read_file):
    message = mail()
    for text in ("One\nlist\n", "Another\nlist\n"):
        message.add_attachment(text, filename="list.txt")
    records = read_file("a.eml", message.as_bytes(policy=SMTP))
    assert records == read_file("a.mbox", message.as_bytes(unixfrom=True))
    assert len({record.source_id for record in records}) == 3


def test_photos_keep_their_own_time_and_their_bytes(attached):
    content = jpeg((64, 48), "2021:02:03 04:05:06")
    dated, undated = attached(mail({"tram.jpg": content, "03-04-2023.jpg": jpeg((48, 64))}))
    assert (dated.kind, dated.time, undated.time) == ("photo", datetime(2021, 2, 3, 4, 5, 6), SENT)
    assert dated.media.content == content
    [(_, picture)] = pictures(in_memory(dated.title, dated.media.content))
    assert picture.size == (64, 48)
    assert list(sound(in_memory(dated.title, content))) == []


def test_logos_signatures_and_unknown_formats_are_passed_over(attached):
    old_word = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + "WordDocument\0".encode("utf-16-le")
    message = mail({"a.exe": b"MZ\x90\0", "a.txt": b"", "a.tgz": b"\x1f\x8b", "a.doc": old_word})
    for name, size, disposition in [
        ("logo.jpg", (300, 100), "inline"),
        ("image001.jpg", (300, 100), "attachment"),
        ("dot.jpg", (1, 1), "attachment"),
        ("beach.jpg", (800, 600), "inline"),
    ]:
        message.add_attachment(jpeg(size), "image", "jpeg", filename=name, disposition=disposition)
    message.add_attachment(b"-----BEGIN PGP", "application", "pgp-signature", filename="sig.txt")
    assert [record.title for record in attached(message)] == ["beach.jpg"]


@pytest.mark.parametrize(("method", "titles"), [("REQUEST", ["Dinner"]), ("REPLY", [])])
def test_an_invitation_is_one_event_at_its_own_time(attached, method, titles):
    message = mail()
    message.add_alternative(INVITATION.format(method), "calendar")
    message.add_attachment(INVITATION.format(method), "calendar", filename="invite.ics")
    events = attached(message)
    assert [event.title for event in events] == titles
    assert all(event.time == datetime(2023, 6, 1, 19) for event in events)


def test_an_invitation_is_the_same_record_as_its_event_in_a_calendar(attached, read_file):
    calendar = INVITATION.format("REQUEST").encode()
    assert attached(mail({"invite.ics": calendar})) == read_file("calendar.ics", calendar)


def test_a_contact_has_no_time(attached):
    card = b"BEGIN:VCARD\nVERSION:3.0\nFN:Rui\nREV:20200101T000000Z\nEND:VCARD\n"
    assert [(r.kind, r.time) for r in attached(mail({"rui.vcf": card}))] == [("contact", None)]


def test_text_is_read_in_the_character_set_that_the_mail_declares(attached):
    message = mail()
    message.add_attachment("Mañana", filename="a.txt", charset="iso-8859-1")
    assert [record.text for record in attached(message)] == ["Mañana\n"]


def test_forwards_and_archives_are_looked_into(attached):
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        archive.writestr("papers/a.txt", "Zipped")
    message = mail({"papers.zip": buffer.getvalue()})
    message.add_attachment(mail({"b.txt": b"Forwarded"}, number=2))
    assert [(r.title, r.text) for r in attached(message)] == [
        ("a.txt", "Zipped"),
        ("b.txt", "Forwarded"),
    ]


def test_messages_keep_their_speakers_but_none_becomes_the_person(attached):
    chat = b'{"kind": "message", "author": "%s", "thread": "Chat", "text": "Hi"}\n'
    records = attached(mail({"chat.jsonl": chat % b"Jo" + chat % b"Me"}))
    assert [(r.author, r.thread) for r in records] == [("Jo", "Chat"), ("Ana", "Chat")]


def test_a_bad_attachment_names_its_mail_and_the_rest_is_read(read_file):
    message = mail({"cut.zip": b"PK\3\4", "old.txt": b"caf\xe9", "good.txt": b"Fine"})
    _, cut, old, good = read_file("a.mbox", message.as_bytes(unixfrom=True))
    assert (cut.where, old.where) == ("mail 1, attachment cut.zip", "mail 1, attachment old.txt")
    assert (cut.file.endswith("a.mbox"), cut.skipped, good.text) == (True, True, "Fine")
    assert "damaged" in cut.cause


def test_nesting_is_limited(attached):
    message = mail()
    for number in range(2, 8):
        message = mail({"inner.eml": bytes(message)}, number)
    *mails, problem = attached(message)
    assert [record.source_id for record in mails] == [f"{n}@example.com" for n in (6, 5, 4)]
    assert isinstance(problem, Problem)
    assert "nested more than 3" in problem.cause
