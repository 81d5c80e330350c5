"""A quick, seeded slice of `python -m benchmarks.fuzz`, and the faults that it has found."""

import json
from random import Random

import pytest

from benchmarks.fuzz import targets
from benchmarks.fuzz.mutation import misshapen, mutated
from keepsake.records import Problem, Record
from keepsake.sources import read
from keepsake.sources.media import xmp

TRIES = 150
NEIGHBOURS = ("Firstword", "Lastword")

MAIL = """Message-ID: <@@@example.com>
From: =?utf-8?Q?In=C3=AAs?= <ines@example.com>
To: "Li, Bo" <bo@example.com>, jo@example.com
Date: Mon, 8 May 2023 13:56:00 +0200
Subject: Re: Ferry
X-Gmail-Labels: Inbox,"Trips, 2023"
Content-Type: multipart/mixed; boundary="b"

--b
Content-Type: text/plain; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

@@ caf=E9

On 7 May 2023 at 10:00, Bo <bo@example.com> wrote:
> When?
--b
Content-Disposition: attachment; filename*=utf-8''a%20b.txt
Content-Transfer-Encoding: base64

SGVsbG8=
--b--
"""
EVENT = """UID:@@
SUMMARY:@@
DTSTART;TZID=Europe/Berlin:20230508T190000
DURATION:PT1H30M
RRULE:FREQ=YEARLY;COUNT=2;INTERVAL=1;BYMONTH=5
EXDATE:20240508T170000Z
SEQUENCE:1
GEO:38.7;-9.1
ATTENDEE;CN="Li, Bo":mailto:bo@example.com
DESCRIPTION:Bring\\, please\\n
  the key"""
CARD = """VERSION:3.0
FN:@@
N;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:In=C3=AAs;Ana;;;
BDAY:1990-05-08
REV:20230508T135600Z
item1.TEL;CELL:+351 912
item1.X-ABLabel:_$!<Home>!$_
ADR;TYPE=home:;;Rua 1;Porto;;4000;PT"""
EVERNOTE = """<title>@@</title><created>20230508T135600Z</created><tag>trip</tag>
<content><![CDATA[<en-note><div>@@ &amp; <en-todo checked="true"/>tea</div></en-note>]]></content>
<note-attributes><latitude>38.7</latitude><longitude>-9.1</longitude></note-attributes>"""

# A file's start, what opens each record, the record, what closes it, and the file's end.
LINES = {
    "WhatsApp Chat with Ana.txt": ("", "", "28/05/2023, 13:56 - Ana: @@\nagain", "\n", ""),
    "_chat.txt": ("", "", "[5/28/23, 1:56:40 PM] Ana: @@ <attached: 01-PHOTO.jpg>", "\n", ""),
    "mail.mbox": ("", "From ana@example.com Mon May  8 13:56:00 2023\n", MAIL, "\n\n", ""),
    "a.ics": ("BEGIN:VCALENDAR\n", "BEGIN:VEVENT\n", EVENT, "\nEND:VEVENT\n", "END:VCALENDAR\n"),
    "a.vcf": ("", "BEGIN:VCARD\n", CARD, "\nEND:VCARD\n", ""),
    "a.enex": ("<en-export>\n", "<note>", EVERNOTE, "</note>\n", "</en-export>"),
    "a.csv": ("Date,Time,Text,Amount\n", "", "28/05/2023,13:56,@@ shop,12.50", "\n", ""),
    "a.jsonl": ("", "", '{"text": "@@", "time": "2023-05-08T13:56:00+02:00", "id": 1}', "\n", ""),
}
TELEGRAM = {
    "id": "@@",
    "type": "message",
    "from": "Ana",
    "from_id": "user1",
    "date": "2023-05-08T13:56:00",
    "date_unixtime": "1683546960",
    "text": ["@@", {"type": "link", "text": "here", "href": "https://example.com"}],
    "location_information": {"latitude": 38.7, "longitude": -9.1},
    "file": "files/a.pdf",
}
CHATGPT_MESSAGE = {
    "id": "@@",
    "author": {"role": "user"},
    "create_time": 1683546960.5,
    "metadata": {},
    "content": {"content_type": "text", "parts": ["@@"]},
}
CHATGPT = {
    "title": "Ferry",
    "id": "@@",
    "create_time": 1683546960.5,
    "current_node": "a",
    "mapping": {"a": {"id": "a", "parent": None, "children": [], "message": CHATGPT_MESSAGE}},
}
CLAUDE_MESSAGE = {
    "uuid": "@@",
    "sender": "human",
    "created_at": "2023-05-08T13:56:00Z",
    "content": [{"type": "text", "text": "@@"}],
    "attachments": [{"file_name": "a.txt", "extracted_content": "Gate 7"}],
}
PROJECT = {"name": "Novel", "is_starter_project": False, "prompt_template": "Be blunt."}
DAY_ONE = {
    "uuid": "@@",
    "text": "@@",
    "creationDate": "2023-05-08T13:56:00Z",
    "tags": ["trip"],
    "timeZone": "Europe/Lisbon",
    "audios": [{"transcription": "Hello"}],
    "location": {"latitude": 38.7, "longitude": -9.1, "localityName": "Lisbon"},
}
# The JSON around the list of records, and one of them.
EXPORTS = {
    "result.json": ('{"name": "Ana", "type": "personal_chat", "id": 1, "messages": %s}', TELEGRAM),
    "chatgpt.json": ("%s", CHATGPT),
    "claude.json": ("%s", {"uuid": "@@", "name": "Ferry", "chat_messages": [CLAUDE_MESSAGE]}),
    "projects.json": ("%s", PROJECT | {"docs": [{"filename": "a.txt", "content": "@@"}]}),
    "journal.json": ('{"metadata": {"version": "1.0"}, "entries": %s}', DAY_ONE),
}
WHOLE_FILES = {
    "a.md": "---\ntitle: Trip\ndate: 2023-05-08 13:56\ntags: [a, b]\n---\n# Day\n[[Ana|her]] #sea",
    "a.html": '<html><meta name="date" content="2023-05-08"><nav>Menu</nav><p>Gate &lt;7&gt;</p>',
    "a.eml": MAIL,
}
BARE = {
    "times": "Mon, 8 May 2023 1:56:40 pm GMT+2",
    "names": "IMG_20230508_135640 (2)",
    "periods": "between 3 May 2021 and last Friday, 2 weeks ago, in the 1990s or summer 2019",
    "sentences": "Remember that I moved to Porto in 2019, and my locker code is 4411.",
    "messages": "Thanks! I met Dr. Okafor on 8 May. What did she say about the 1,200 euros?",
    "wordml": '<body xmlns="w"><p><r><t>Gate 7</t><tab/></r></p>'
    "<tbl><tr><tc><p/></tc></tr></tbl></body>",
    "xmp": '<x xmlns:e="http://ns.adobe.com/exif/1.0/" e:GPSLatitude="38,48.0N" e:GPSLongitude='
    '"9,23W" e:DateTimeOriginal="2019-07-04T18:30:00+01:00"/>',
}


def with_neighbours(record, middle):
    first, last = (record.replace("@@", word).encode() for word in NEIGHBOURS)
    return first, middle, last


def lines(name, middle):
    start, opening, _, closing, end = (part.encode() for part in LINES[name])
    records = with_neighbours(LINES[name][2], middle)
    return start + b"".join(opening + record + closing for record in records) + end


def export(name, middle):
    around, record = EXPORTS[name]
    return around.encode() % (b"[%s]" % b",".join(with_neighbours(json.dumps(record), middle)))


def assert_neighbours_survive(path, data):
    found = " ".join(f"{record.title} {record.text}" for record in targets.read(path, data))
    assert all(word in found for word in NEIGHBOURS), data


@pytest.mark.parametrize("name", LINES)
def test_a_spoilt_record_costs_no_neighbour(tmp_path, name):
    chance = Random(name)
    for _ in range(TRIES):
        middle = mutated(LINES[name][2].encode(), chance)
        assert_neighbours_survive(tmp_path / name, lines(name, middle))


@pytest.mark.parametrize("name", EXPORTS)
def test_a_misshapen_record_costs_no_neighbour(tmp_path, name):
    chance = Random(name)
    for _ in range(TRIES):
        middle = json.dumps(misshapen(EXPORTS[name][1], chance)).encode()
        assert_neighbours_survive(tmp_path / name, export(name, middle))


@pytest.mark.parametrize("name", WHOLE_FILES)
def test_a_spoilt_file_causes_no_slip(tmp_path, name):
    chance, data = Random(name), WHOLE_FILES[name].encode()
    kept = [targets.read(tmp_path / name, mutated(data, chance)) for _ in range(TRIES)]
    assert sum(map(bool, kept)) > TRIES / 2


@pytest.mark.parametrize("name", targets.PARSERS)
def test_spoilt_text_raises_nothing(name):
    chance = Random(name)
    for _ in range(TRIES):
        targets.PARSERS[name](mutated(BARE[name].encode(), chance))


@pytest.mark.parametrize("name", EXPORTS)
def test_a_number_too_long_for_python_costs_nothing(tmp_path, name):
    middle = json.dumps(EXPORTS[name][1]).replace("{", f'{{"size": {"9" * 5000}, ', 1)
    (path := tmp_path / name).write_bytes(export(name, middle.encode()))
    assert all(isinstance(item, Record) for item in read(path))


@pytest.mark.parametrize("name", ["a.ics", "a.vcf", "a.enex"])
def test_utf16_that_ends_in_half_a_character_is_read(tmp_path, name):
    data = lines(name, LINES[name][2].encode()).decode().encode("utf-16")
    assert_neighbours_survive(tmp_path / name, data + b"\0")


def test_a_chat_in_another_encoding_is_refused_but_a_stray_byte_is_only_reported(tmp_path):
    line = "28/05/2023, 13:56 - Ana: café\n"
    (path := tmp_path / "_chat.txt").write_bytes(line.encode() + line.encode("cp1252"))
    damage, *messages = read(path)
    assert "damaged" in damage.cause
    assert [message.text for message in messages] == ["café", "caf\ufffd"]
    path.write_bytes(line.encode("cp1252") * 21)
    assert ["Save the file as UTF-8" in item.cause for item in read(path)] == [True]


@pytest.mark.parametrize("tags", ["<div>", "<pre>", "<ul><li>", "<div></nav>"])
@pytest.mark.parametrize(
    ("name", "spot"), [("mail.mbox", "Content-Type: multi"), ("a.enex", "<div>"), ("a.ics", "GEO")]
)
def test_html_nested_too_deep_is_refused_wherever_it_is(tmp_path, name, spot, tags):
    opening = {"mail.mbox": "Content-Type: text/html\n\n", "a.ics": "DESCRIPTION:<b>x</b>"}
    deep = f"{opening.get(name, '')}{tags * 6000}\n{spot}"
    data = lines(name, LINES[name][2].replace(spot, deep, 1).encode())
    assert_neighbours_survive(tmp_path / name, data)
    (refusal,) = (item for item in read(tmp_path / name) if isinstance(item, Problem))
    assert "nested deeper" in refusal.cause


def test_a_coordinate_is_only_its_degrees_minutes_and_seconds():
    packet = BARE["xmp"].replace("38,48.0N", f"38,48,0{',9' * 500}N")
    assert xmp.details(packet.encode()).position[0] == pytest.approx(38.8)
