"""What a calendar entry says, as a record that stands alone."""

import binascii
import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta

from keepsake.records import ME, Record
from keepsake.sources.file import LeftOut
from keepsake.sources.html import html_to_text
from keepsake.sources.organisers import whereabouts, wording
from keepsake.sources.organisers.content_lines import Component, Line
from keepsake.sources.organisers.wording import joined, labelled
from keepsake.sources.organisers.zones import wall_clock

# Only an event's first occurrence has more, or a long agenda would be stored for every week.
MAX_REPEATED_CHARACTERS = 4000

# Google writes a formatted description as HTML, and does not say so.
_HTML = re.compile(r"<br ?/?>|</(?:a|b|i|u|p|ul|ol|div|span|html-blob)>", re.IGNORECASE)
_MEET_INSTRUCTIONS = re.compile(r"^-::~[:~]++-$.{0,2000}?^-::~[:~]++-$", re.DOTALL | re.MULTILINE)
_WEB_ADDRESS = re.compile(r"https?://\S+")


class Event:
    """An entry's words, read once for all its occurrences."""

    def __init__(self, component: Component) -> None:
        self._component = component
        self._title = component.text("SUMMARY")
        location = joined(", ", component.text("LOCATION").splitlines())
        self._position = _position(component)
        self._place = whereabouts.place(_WEB_ADDRESS.sub("", location).strip(" ,;"), self._position)
        self._organiser = joined(", ", map(_person, component.all("ORGANIZER")))
        declined = {
            _person(line): line.parameter("PARTSTAT").upper() == "DECLINED"
            for line in component.all("ATTENDEE")
        }
        self._present = tuple(name for name in declined if not declined[name])
        calendar = component.outer.text("X-WR-CALNAME") if component.outer else ""
        self._tags = tuple(filter(None, (*component.categories(), calendar)))
        details = [
            labelled("Where", location),
            labelled("Organiser", self._organiser),
            labelled("With", joined(", ", self._present)),
            labelled("Declined", joined(", ", (name for name in declined if declined[name]))),
            labelled("Link", "".join(_WEB_ADDRESS.findall(component.text("URL")))),
            _description(component),
        ]
        self._details = joined("\n", details)

    def record(self, source_id: str | None, start: date | None, end: date | None) -> Record:
        name = self._component.name
        label = "Due" if name == "VTODO" else "When"
        when = labelled(label, _when(start, end)) if start and end else ""
        heading = self._title
        if name == "VTODO":
            done = self._component.text("STATUS").upper() == "COMPLETED"
            heading = labelled("Done" if done else "To do", heading)
        journal = name == "VJOURNAL"
        text = joined("\n", [heading, "" if journal else when, self._details])
        if not text:
            raise LeftOut("The entry is empty.")
        if len(self._details) > MAX_REPEATED_CHARACTERS:
            self._details = f"{self._details[: MAX_REPEATED_CHARACTERS - 1]}…"
        return Record(
            text,
            kind="note" if journal else "event",
            source_id=source_id,
            time=start if start is None or isinstance(start, datetime) else wall_clock(start, None),
            author=self._organiser or (ME if journal else None),
            title=self._title or None,
            place=self._place,
            position=self._position,
            entities=tuple(name for name in self._present if name and "@" not in name),
            tags=self._tags,
        )


def embedded_files(component: Component) -> Iterator[tuple[str, bytes]]:
    for line in component.all("ATTACH"):
        if line.parameter("ENCODING").upper() == "BASE64":
            names = map(line.parameter, ("FILENAME", "X-FILENAME", "X-APPLE-FILENAME"))
            yield next(filter(None, names), "attachment"), binascii.a2b_base64(line.value)


def _when(start: date, end: date) -> str:
    if isinstance(start, datetime) and isinstance(end, datetime):
        return wording.hours(start, end)
    return wording.days(start, end - timedelta(1) if end > start else end)


def _person(line: Line) -> str:
    return line.parameter("CN") or re.sub("(?i)^mailto:", "", line.text())


def _position(component: Component) -> whereabouts.Position | None:
    for line in component.all("GEO", "X-APPLE-STRUCTURED-LOCATION"):
        latitude, longitude, *_ = [*re.split(r"\\?[;,]", line.value.removeprefix("geo:")), ""]
        return whereabouts.position(latitude, longitude)
    return None


def _description(component: Component) -> str:
    text = joined("\n\n", map(Line.text, component.all("DESCRIPTION", "COMMENT")))
    if not text and (formatted := component.text("X-ALT-DESC")):
        return html_to_text(formatted)
    text = _MEET_INSTRUCTIONS.sub("", text).strip()
    if not _HTML.search(text):
        return text
    return html_to_text(wording.with_addresses(text).replace("\n", "<br>"))
