"""Calendars, contacts, journals and notebooks."""

import base64
import json
import random
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.readers.case import Case

_WORDS = "We took the early ferry to the island, and walked to the lighthouse before the rain came."
_NOISE = base64.b64encode(random.Random(0).randbytes(30_000)).decode()
_REPEATS = 20


def _time(number: int) -> datetime:
    return datetime(2018, 1, 1, 9) + timedelta(hours=7 * number)


def _written(path: Path, text: str) -> Path:
    path.write_bytes(text.encode())
    return path


def _write_calendar(folder: Path, count: int) -> Path:
    """Half the occurrences are of weekly events."""
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0"]
    for number in range(count // 2):
        lines += [
            "BEGIN:VEVENT",
            f"UID:{number}@example.com",
            f"DTSTART;TZID=Europe/Lisbon:{_time(number):%Y%m%dT%H%M%S}",
            f"DTEND;TZID=Europe/Lisbon:{_time(number):%Y%m%dT%H}4500",
            *([f"RRULE:FREQ=WEEKLY;COUNT={_REPEATS + 1}"] if number % _REPEATS == 0 else []),
            f"SUMMARY:Lunch {number}",
            "LOCATION:Café Nicola\\, Lisbon",
            "ATTENDEE;CN=Ana Reis;PARTSTAT=ACCEPTED:mailto:ana@example.com",
            f"DESCRIPTION:{_WORDS[:60]}\r\n {_WORDS[60:]}",
            "END:VEVENT",
        ]
    return _written(folder / "calendar.ics", "\r\n".join([*lines, "END:VCALENDAR", ""]))


def _parse_calendar(path: Path) -> object:
    from icalendar import Calendar

    return Calendar.from_ical(path.read_bytes())


def _write_contacts(folder: Path, count: int) -> Path:
    photo = "\r\n ".join(_NOISE[start : start + 74] for start in range(0, 8000, 74))
    lines = []
    for number in range(count):
        lines += [
            *("BEGIN:VCARD", "VERSION:3.0", f"FN:Ana Reis {number}", f"N:Reis {number};Ana;;;"),
            f"TEL;TYPE=CELL:+351 900 {number:06}",
            f"EMAIL;TYPE=INTERNET;TYPE=HOME:ana{number}@example.com",
            "ADR;TYPE=HOME:;;Rua Nova 5;Lisbon;;1100;Portugal",
            "BDAY:1980-03-22",
            *([f"PHOTO;ENCODING=b;TYPE=JPEG:{photo}"] if number % 5 == 0 else []),
            "END:VCARD",
        ]
    return _written(folder / "contacts.vcf", "\r\n".join([*lines, ""]))


def _parse_contacts(path: Path) -> object:
    from icalendar.parser import Contentlines

    lines = Contentlines.from_ical(path.read_bytes())  # type: ignore[no-untyped-call]
    return [line.parts() for line in lines if line]


def _write_journal(folder: Path, count: int) -> Path:
    text = "\n\n".join([_WORDS] * 8)
    centre = {"latitude": 38.71, "longitude": -9.14}
    entries = [
        {
            "uuid": f"{number:032X}",
            "creationDate": f"{_time(number).isoformat()}Z",
            "modifiedDate": f"{_time(number).isoformat()}Z",
            "creationDevice": "Phone",
            "creationOSName": "iOS",
            "timeZone": "Europe/Lisbon",
            "starred": False,
            "tags": ["travel"],
            "text": "# Ferry\n\n" + text.replace(".", "\\."),
            "richText": json.dumps({"contents": [{"text": text}]}),
            "location": {
                "region": {"center": centre, "radius": 75},
                "localityName": "Lisbon",
                "country": "Portugal",
                **centre,
            },
        }
        for number in range(count)
    ]
    journal = {"metadata": {"version": "1.0"}, "entries": entries}
    return _written(folder / "Journal.json", json.dumps(journal, indent=2))


def _parse_journal(path: Path) -> object:
    import ijson

    with path.open("rb") as stream:
        return sum(1 for _ in ijson.items(stream, "entries.item"))


def _write_keep(folder: Path, count: int) -> Path:
    for number in range(count):
        note = {
            **dict.fromkeys(["isTrashed", "isPinned", "isArchived"], False),
            "textContent": _WORDS * 3,
            "title": f"Ferry {number}",
            "userEditedTimestampUsec": 1_690_000_000_000_000 + number,
            "createdTimestampUsec": 1_690_000_000_000_000 + number,
            "labels": [{"name": "travel"}],
        }
        _written(folder / f"Ferry {number}.json", json.dumps(note))
    return folder


def _parse_keep(folder: Path) -> object:
    import ijson

    count = 0
    for path in folder.iterdir():
        with path.open("rb") as stream:
            count += sum(1 for _ in ijson.items(stream, ""))
    return count


def _write_notebook(folder: Path, count: int) -> Path:
    body = f"<div>{_WORDS}</div>" * 10
    resource = (
        f'<resource><data encoding="base64">{_NOISE}</data>'
        "<mime>application/octet-stream</mime></resource>"
    )
    notes = (
        f"<note><title>Ferry {number}</title><created>{_time(number):%Y%m%dT%H%M%SZ}</created>"
        f"<tag>travel</tag><content><![CDATA[<en-note>{body}</en-note>]]></content>"
        f"{resource if number % 5 == 0 else ''}</note>\n"
        for number in range(count)
    )
    return _written(folder / "Notes.enex", f"<en-export>{''.join(notes)}</en-export>")


def _parse_notebook(path: Path) -> None:
    from xml.etree.ElementTree import iterparse

    from selectolax.lexbor import LexborHTMLParser

    for _, element in iterparse(path):
        if element.tag == "content":
            LexborHTMLParser(element.text or "").text()
        elif element.tag == "data":
            base64.b64decode(element.text or "")
        elif element.tag == "note":
            element.clear()


CASES = {
    "calendar": Case(_write_calendar, 4000, "icalendar, no repeats", _parse_calendar),
    "contacts": Case(_write_contacts, 3000, "icalendar's line parser", _parse_contacts),
    "day-one": Case(_write_journal, 5000, "ijson", _parse_journal),
    "keep": Case(_write_keep, 2000, "ijson", _parse_keep),
    "evernote": Case(_write_notebook, 2000, "ElementTree, selectolax, base64", _parse_notebook),
}
