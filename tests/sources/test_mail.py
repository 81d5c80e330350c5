from datetime import datetime, timedelta, timezone
from email.headerregistry import Address
from email.message import EmailMessage
from unittest.mock import ANY

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.records import Record

ATTRIBUTION = "On Mon, 8 May 2023 at 13:56, Jo <jo@example.com> wrote:"
OUTLOOK = f"{'_' * 32}\nFrom: Jo\nSent: 8 May 2023 13:56\nTo: Ana\nSubject: Party\n\nComing?"


@pytest.fixture(scope="module")
def mail(read_file):
    def read_one(content):
        [item] = read_file("a.eml", bytes(content) if hasattr(content, "walk") else content)
        return item

    return read_one


def composed(text, subject="Plans", subtype="plain"):
    message = EmailMessage()
    message["Subject"] = subject
    message.set_content(text, subtype)
    return message


def test_headers_become_fields(mail):
    assert mail(
        "\ufeffFrom: Núñez, Zoë <Zoe@Example.com>\r\n"
        'To: "Park, Jo" <jo@example.com>,\r\n ana@example.com\r\n'
        "Cc: undisclosed-recipients:;\r\n"
        "Subject: AW: Fwd: =?utf-8?q?Caf=C3?=\r\n =?utf-8?q?=A9?= für zwei\r\n"
        "Date: Mon, 8 May 2023 13:56:40 +0200 (CEST)\r\n"
        "Message-ID: <[1]@example.com>\r\n"
        'X-Gmail-Labels: Gesendet,Opened,"Trips, old",Unread\r\n'
        "\r\nSee you\r\nthere\r\n"
    ) == Record(
        "See you\nthere",
        "email",
        source_id="[1]@example.com",
        time=datetime(2023, 5, 8, 13, 56, 40, tzinfo=timezone(timedelta(hours=2))),
        author="Núñez, Zoë",
        address="zoe@example.com",
        recipients=("Park, Jo <jo@example.com>", "ana@example.com"),
        thread=ANY,
        title="AW: Fwd: Café für zwei",
        tags=("Sent", "Trips, old"),
    )


@pytest.mark.parametrize(
    ("sender", "author", "address"),
    [
        ("Jo@Example.com", "jo@example.com", "jo@example.com"),
        ("jo@example.com (Jo Park)", "Jo Park", "jo@example.com"),
        ("jo@example.com <jo@example.com>", "jo@example.com", "jo@example.com"),
        ("Jo @ Work <jo@example.com>", "Jo @ Work", "jo@example.com"),
        ("Jo Park", "Jo Park", None),
        ("", None, None),
    ],
)
def test_senders(mail, sender, author, address):
    record = mail(f"From: {sender}\n\nHi")
    assert (record.author, record.address) == (author, address)


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ("Date: 2023-05-08T13:56:40", "2023-05-08 13:56:40"),
        ("Date: never\nReceived: by a; 8 May 2023 13:56 -0700", "2023-05-08 13:56:00-07:00"),
        ("From 1@xxx Mon May 08 13:56:40 +0000 2023", "2023-05-08 13:56:40+00:00"),
        ("To: jo@example.com", "None"),
    ],
)
def test_where_the_time_comes_from(mail, headers, expected):
    assert str(mail(f"{headers}\nSubject: Hi\n\nHi").time) == expected


def test_an_unreadable_date_is_reported_and_the_mail_kept(read_file):
    problem, record = read_file("a.eml", "Date: 03/04/2023\n\nHi")
    assert "'03/04/2023' could be" in problem.cause
    assert (record.text, record.time) == ("Hi", None)


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("ISO-8859-1", "cp1252", "“café”"),
        ("windows-874", "cp874", "สวัสดี"),
        ("iso-8859-8-i", "iso-8859-8", "שלום"),
        ("unknown-8bit", "utf-8", "café"),
    ],
)
def test_character_sets(mail, label, codec, text):
    header = f"Content-Type: text/plain; charset={label}\n\n"
    assert mail(header.encode() + text.encode(codec)).text == text


def test_flowed_lines_are_joined(mail):
    content = "Content-Type: text/plain; format=flowed\n\nOne \nlong \nline\n-- \nJo"
    assert mail(content).text == "One long line\n-- \nJo"


@pytest.mark.parametrize(
    ("plain", "expected"), [("Plain", "Plain"), ("", "Rich"), ("Please view as HTML.", "Rich")]
)
def test_one_alternative_is_read(mail, plain, expected):
    message = composed(plain)
    message.add_alternative("<p>Rich</p>", "html")
    assert mail(message).text == expected


def test_inline_parts_forwards_and_attachments(read_file):
    inner = composed("<p>The table is booked.</p>", "Booking", "html")
    inner.add_attachment(b"%PDF", "application", "pdf", filename="menü.pdf")
    message = composed("First")
    message.add_attachment("Not the body", filename="list.txt")
    message.add_attachment("Second", disposition="inline")
    message.add_attachment(inner)
    assert read_file("a.eml", bytes(message))[0].text == (
        "First\n\nSecond\n\n---------- Forwarded message ----------\nSubject: Booking\n\n"
        "The table is booked.\n\n[Attachment: menü.pdf]\n\n[Attachment: list.txt]"
    )


def test_a_mail_with_no_body_is_kept(mail):
    assert mail("Subject: Landed safely\n\n").text == "Landed safely"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"Yes!\n\n{ATTRIBUTION}\n> Coming?\n>\n>> Party\n", "Yes!"),
        (f"Yes!\n\n{ATTRIBUTION.replace('<', '<' + chr(10))}\n\n> Coming?", "Yes!"),
        (f"Yes!\nOn 9 May 2023 at 10:00\n{ATTRIBUTION}\n> When?", "Yes!\nOn 9 May 2023 at 10:00"),
        (f"Yes!\n{ATTRIBUTION}\n> Coming?\n\n-- \nAna", "Yes!\n\n-- \nAna"),
        ("Ja!\n\nAm 08.05.23 um 13:56 schrieb Jo:\n> Kommst du?", "Ja!"),
        (f"Yes!\n> Pasted\n\n> {ATTRIBUTION}\n>\n> Coming?", "Yes!\n> Pasted"),
        (f"Yes!\n\n{OUTLOOK}\n{ATTRIBUTION}\n> Older", "Yes!"),
    ],
)
def test_quoted_tails_are_dropped(mail, body, expected):
    assert mail(composed(body, "Re: Party")).text == expected


@pytest.mark.parametrize(
    "quoted",
    [
        "<div>On 8 May at 13:56, Jo wrote:</div><blockquote><p>Coming?</blockquote>",
        "<blockquote>On 8 May 2023, at 13:56, Jo wrote:<br></blockquote><blockquote>Coming?",
        '<div class="yahoo_quoted"><div>On 8 May, 13:56, Jo wrote:</div><div>Coming?</div></div>',
        '<blockquote type="cite">Coming?</blockquote>',
        "<hr><div><b>From:</b> Jo<br><b>Sent:</b> 8 May<br><b>Subject:</b> Party</div>Coming?",
    ],
)
def test_quoted_tails_are_dropped_from_html(mail, quoted):
    assert mail(composed(f"<p>Yes!</p>{quoted}", "Re: Party", "html")).text == "Yes!"


def test_a_forward_from_outlook_with_a_new_subject_stays_whole(mail):
    body = f"Look\n\n{OUTLOOK}"
    assert mail(f"In-Reply-To: <1@a>\nSubject: Ferry\n\n{body}").text == body


def test_threads_follow_references_in_every_export(mail):
    def thread(headers):
        return mail(f"{headers}\n\nHi").thread

    first = thread("Subject: Invoice\nMessage-ID: <1@a>")
    assert first.startswith("Invoice · ")
    assert first == thread("Subject: Invoice\nMessage-ID: <1@a>\nX-GM-THRID: 17")
    assert first == thread("Subject: Re: Invoice\nMessage-ID: <2@a>\nIn-Reply-To: <1@a> (Jo)")
    assert first == thread("Subject: AW: Invoice\nIn-Reply-To: <2@a>\nReferences: <1@a>\n <2@a>")
    assert first != thread("Subject: Invoice\nMessage-ID: <4@a>")


def test_apple_mail(read_file):
    def saved(flags):
        content = "Subject: Café\n\nAt nine\n".encode()
        properties = b"<plist><dict><key>flags</key>\n<integer>%d</integer></dict></plist>" % flags
        return b"%-10d\n%s%s" % (len(content), content, properties)

    [kept], [deleted] = read_file("1.emlx", saved(1)), read_file("2.partial.emlx", saved(3))
    assert (kept.title, kept.text, deleted.skipped) == ("Café", "At nine", True)


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ("Re: Party", f"Hi\n{ATTRIBUTION}\n> Coming?\nYes\n> Cake?"),
        ("Re: Party", f"{ATTRIBUTION}\n> Coming?"),
        ("Re: Party", f"Answers inline.\n{ATTRIBUTION}\n> Coming? Yes"),
        ("Re: Party", f"Look\n{ATTRIBUTION}\n> Begin forwarded message:\n> The code is 4711"),
        ("Re: Party", "Hi\nThis is what the landlord wrote:\n> No parties"),
        ("Re: Party", "Hi\nAt 5:30 I got this:\n> No parties"),
        ("Re: Party", "Hi\n-----Original Message-----\nFrom: Jo\n\nComing? [Ana] Yes"),
        ("Re: Party", f"My answers are in red.\n{OUTLOOK} Yes"),
        ("Re: Party", OUTLOOK),
        ("Fwd: Re: Party", f"Look\n{ATTRIBUTION}\n> Coming?"),
    ],
)
def test_quotes_stay_when_something_could_be_lost(mail, subject, body):
    assert mail(composed(body, subject)).text == body


@pytest.mark.parametrize(
    "header",
    [
        "X-Gmail-Labels: Spam,Unread",
        "X-Gmail-Labels: =?UTF-8?Q?Ge=C3=B6ffnet,Papierkorb?=",
        "X-Mozilla-Status: 0009",
    ],
)
def test_spam_and_deleted_mail_are_skipped(mail, header):
    assert mail(f"{header}\nSubject: Win\n\nMoney").skipped


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Just some words", "not a mail"),
        pytest.param(f'Content-Type: text/plain; a="{";" * 10_000}', "longer than", id="long"),
        ("Content-Type: text/plain; charset=martian\n\nHi", "'martian'"),
        pytest.param("Content-Type: message/rfc822\n\n" * 60, "nested", id="deep"),
        pytest.param("Content-Type: message/rfc822\n\n" * 5000, "nested", id="very deep"),
    ],
)
def test_unreadable_mail_names_the_cause(mail, content, cause):
    assert cause in mail(content).cause


def test_mail_is_known_by_its_content(read_file):
    [maildir] = read_file("1683554200.M1.host", "Message-ID: <1@a>\nFrom: jo@example.com\n\nHi")
    [letter] = read_file("letter.txt", "From: Jo\nTo: Ana\n\nHi")
    assert (maildir.kind, letter.kind) == ("email", "note")


words = st.text(st.characters(categories=["L", "Nd"]), min_size=1, max_size=10)
phrases = st.lists(words, min_size=1, max_size=8).map(" ".join)


@given(words, words, phrases, st.sampled_from(["8bit", "base64", "quoted-printable"]))
def test_whatever_is_sent_arrives(mail, name, subject, body, transfer_encoding):
    message = EmailMessage()
    message["From"] = Address(name[:4], "jo", "example.com")
    message["Subject"] = f"Re: {subject}"
    message.set_content(body, cte=transfer_encoding)
    record = mail(message)
    assert (record.author, record.thread, record.text) == (name[:4], subject, body)
