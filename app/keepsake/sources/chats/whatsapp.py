"""WhatsApp's "Export chat": a text file in which each message starts with its date and sender."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time
from functools import cache
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from keepsake.records import DateOrder, Problem, Record
from keepsake.sources import places
from keepsake.sources.chats import whatsapp_dates as dates
from keepsake.sources.chats import whatsapp_markers as markers
from keepsake.sources.chats.exports import fingerprint, someone
from keepsake.sources.chats.whatsapp_dates import CLOCK, DATE, MARKS
from keepsake.sources.cleaning import clean_text
from keepsake.sources.file import MEGABYTE, File, LeftOut, Unreadable, problem

MAX_CHAT_BYTES = 128 * MEGABYTE

# Vietnamese puts the time first.
_STAMP = rf"(?:({DATE})({CLOCK})|({CLOCK})(?<!\d)({DATE}))"
_START = rf"\n([{MARKS} \t]{{0,8}})"
_IPHONE = re.compile(rf"{_START}\[[{MARKS}]?{_STAMP}\][^\S\n]")
_ANDROID = re.compile(rf"{_START}{_STAMP}\s[-–][^\S\n]")
_OLD_IPHONE = re.compile(rf"{_START}{_STAMP}: ")
_FILLED_LINE = re.compile(r"\n *\S.*")
_MOST_TITLE_LINES = 5
_MOST_STRAY_BYTES = 20
_STRAY_SHARE = 0.1
# A colon inside quotation marks belongs to a notice: Ana changed the name to "Lisbon: the return".
_OPENS, _CLOSES = '"“”„«「', '"“”»」'
_QUOTED = rf"[^\n{_CLOSES}]{{0,200}}[{_CLOSES}]"
_NAME = rf"((?:[^\n{_OPENS}]|[{_OPENS}](?:{_QUOTED}|(?!{_QUOTED}))){{1,100}}?)"
_SENDERS = (re.compile(rf"{_NAME}(?::(?:\s|\Z)|：)"), re.compile(rf"{_NAME}:(?!//|\d\d\b)"))
# A log's level, or the end of a timetable's "10:00 - 11:00".
_NOT_A_PERSON = re.compile(r"\b(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL|CRITICAL)\b|\d:\d\d")
_CHAT_NAME = re.compile(
    r".*?WhatsApp.*? (?:-|with|mit|con|avec|com|do|met|med|dengan|z|с|з|مع|עם) (.+)", re.IGNORECASE
)
_COPY_NUMBER = re.compile(r" ?\(\d+\)$")


class _Entry(NamedTuple):
    """A message, or with no sender a notice."""

    date: str
    clock: str
    sender: str | None
    body: str
    # An iPhone marks the start of the line.
    has_media: bool


def recognises(file: File) -> bool:
    """Logs and diaries start their lines with a time too, but do not go on with a sender."""
    if file.suffix not in {".txt", ".text", ""}:
        return False
    text = "\n" + clean_text(file.head[:16384].decode(json.detect_encoding(file.head), "ignore"))
    if not (layout := _layout(text)):
        return False
    if _named_by_whatsapp(file.path):
        return True
    senders = [entry.sender for entry in _entries(text, layout)]
    people = [sender for sender in senders if sender and not _NOT_A_PERSON.search(sender)]
    if people and ("WhatsApp" in text or markers.OWN_WORDING in text):
        return len(senders) > 1
    return len(people) > max(1, len(senders) / 2) and layout is not _OLD_IPHONE


def read(file: File) -> Iterator[Record | Problem]:
    text, damage = _text(file)
    yield from damage
    if not (layout := _layout(text)):
        raise Unreadable("No line starts with a date and time as WhatsApp writes them.")
    if _title(text, layout):
        yield problem(file.path, LeftOut("The text before the first message was left out."))
    entries = list(_entries(text, layout))
    del text
    messages = [entry for entry in entries if entry.sender]
    # A notice may be dated when the phone was set up, so only messages show how time runs.
    sequence = [spelling for spelling, _ in groupby(message.date for message in messages)]
    days = dates.days_of((entry.date for entry in entries), sequence, entries[0].clock)
    order = dates.order_of(days, sequence, file.date_order)
    meant = {spelling: day.read(order) for spelling, day in days.items()}
    clock_of = cache(dates.clock_of)
    thread = _chat_name(file.path, messages)
    repeats: Counter[str] = Counter()
    unplaced: list[_Entry] = []
    iphone = layout is not _ANDROID
    for message in entries:
        body, author, has_media = message.body, message.sender, message.has_media
        words = name = ""
        if author:
            words, name = markers.content(body, iphone=iphone, has_media=has_media)
        if not (words or name):
            words, author = markers.notice(body, author, iphone=iphone, has_media=has_media), None
            if not words:
                continue
        day, clock = meant[message.date], clock_of(message.clock)
        if day is None or clock is None:
            unplaced.append(message)
        minute = f"{clock.hour}:{clock.minute}" if clock else message.clock
        # A caption is the same message whether or not the export includes its picture.
        alike = fingerprint(f"{days[message.date].key} {minute} {message.sender}\n{words or name}")
        repeats[alike] = ordinal = repeats.get(alike, 0) + 1
        position = markers.position_in(words)
        yield Record(
            words if name in words else f"{words}\n{name}".lstrip(),
            "message",
            time=datetime.combine(day, clock or time.min) if day else None,
            author=author,
            thread=thread,
            place=position and places.place_at(*position),
            position=position,
            fingerprint=f"{alike}-{ordinal}",
        )
    if not repeats:
        raise LeftOut("The chat has no messages with text.")
    yield from _time_problems(file, unplaced, len(entries), days, order)


def _text(file: File) -> tuple[str, list[Problem]]:
    """A few stray bytes must not cost years of messages. Many mean another encoding."""
    try:
        return "\n" + file.text(MAX_CHAT_BYTES), []
    except Unreadable:
        text = file.contents(MAX_CHAT_BYTES).decode(json.detect_encoding(file.head), "replace")
        if text.count("\ufffd") > _MOST_STRAY_BYTES:
            raise
    damage = Unreadable("A few characters are damaged, and were imported as \ufffd.")
    return "\n" + clean_text(text), [problem(file.path, damage)]


def _layout(text: str) -> re.Pattern[str] | None:
    """That of the first message. A line in another was pasted in, and is part of a message."""
    for line in islice(_FILLED_LINE.finditer(text, 0, 16384), _MOST_TITLE_LINES + 1):
        for layout in (_IPHONE, _ANDROID, _OLD_IPHONE):
            if layout.match(line[0]):
                return layout
    return None


def _title(text: str, layout: re.Pattern[str]) -> str:
    first = layout.search(text)
    return text[: first.start()].strip(MARKS + " \t\n") if first else ""


def _entries(text: str, layout: re.Pattern[str]) -> Iterator[_Entry]:
    known: dict[str, str] = {}
    starts = layout.finditer(text)
    start = next(starts, None)
    while start:
        following = next(starts, None)
        marks, date, clock, early_clock, late_date = start.groups()
        line = text[start.end() : following.start() if following else None]
        name, colon, body = line.partition(":")
        sender = known.get(name) if colon else None
        if not sender and (match := _SENDERS[0].match(line) or _SENDERS[1].match(line)):
            # An iPhone puts "~" before a name that is not among the contacts.
            name = " ".join(match[1].split()).strip(MARKS + "~ ") or match[1]
            sender = known[match[1]] = someone(name)
            body = line[match.end() :]
        has_media = markers.OWN_WORDING in marks
        body = body if sender else line
        yield _Entry(date or late_date, clock or early_clock, sender, body, has_media)
        start = following


def _named_by_whatsapp(path: Path) -> bool:
    return path.stem.startswith("_chat") or "whatsapp" in path.stem.lower()


def _chat_name(path: Path, messages: list[_Entry]) -> str:
    """An iPhone calls every export _chat.txt, and gives the chat's name to the zip around it."""
    unnamed = path.stem.startswith("_chat")
    name = path.parent.name.removesuffix(".zip") if unnamed else path.stem
    name = _COPY_NUMBER.sub("", name).strip(MARKS)
    if named := _CHAT_NAME.fullmatch(name):
        return named[1]
    if unnamed and messages:
        busiest = Counter(message.sender for message in messages).most_common(4)
        return ", ".join(sorted(str(sender) for sender, _ in busiest))
    return name


def _time_problems(
    file: File,
    unplaced: list[_Entry],
    total: int,
    days: dict[str, dates.Day],
    order: DateOrder | None,
) -> Iterator[Problem]:
    """One for each kind of fault, however many messages have it."""
    undated = [message.date for message in unplaced if not days[message.date].read(order)]
    if doubtful := [spelling for spelling in undated if days[spelling].readings]:
        cause = (
            f"{dates.doubt(doubtful[0], days[doubtful[0]])}, and the chat does not show which. "
            f"{_imported(doubtful)} without a date."
        )
        # A stray line from another phone is worth a mention, but the chat has not failed.
        fault = LeftOut if len(doubtful) <= _STRAY_SHARE * total else Unreadable
        yield replace(problem(file.path, fault(cause)), needs_date_order=True)
    if impossible := [spelling for spelling in undated if not days[spelling].readings]:
        cause = f"{impossible[0]} is not a date that Keepsake can read. "
        yield problem(file.path, Unreadable(f"{cause}{_imported(impossible)} without a date."))
    if untimed := [message.clock for message in unplaced if days[message.date].read(order)]:
        cause = f"{untimed[0].strip(', ')} is not a time that Keepsake can read. "
        yield problem(file.path, Unreadable(f"{cause}{_imported(untimed)} with only the day."))


def _imported(messages: list[str]) -> str:
    count = len(messages)
    return "1 message was imported" if count == 1 else f"{count:,} messages were imported"
