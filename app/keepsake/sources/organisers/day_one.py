"""Day One's JSON export, one note for each entry."""

import json
import re
from collections.abc import Iterator
from datetime import datetime

from keepsake.records import ME, Problem, Record
from keepsake.sources import places
from keepsake.sources.file import File, LeftOut, Unreadable, kept_without, problem
from keepsake.sources.json_stream import Object, items, keys_in_head
from keepsake.sources.organisers import whereabouts
from keepsake.sources.organisers.wording import joined, labelled
from keepsake.sources.times import parse_time

_SIGNS = {f"entries.item.{key}" for key in ("creationDate", "creationDevice", "richText")}
_EMPTY_JOURNAL = {"metadata", "metadata.version", "entries"}
_MOMENT = re.compile(r"!\[([^\[\]]*+)\]\(dayone-moment:[^()]*+\)")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_GAP = re.compile(r"\n\n\n+")
_MEDIA = {"photos": "photo", "videos": "video", "audios": "recording", "pdfAttachments": "PDF"}
_LONGEST_TITLE = 80


def recognises(file: File) -> bool:
    keys = keys_in_head(file)
    return keys == _EMPTY_JOURNAL or (
        not keys.isdisjoint(_SIGNS) and not keys.isdisjoint({"metadata", "entries.item.uuid"})
    )


def read(file: File) -> Iterator[Record | Problem]:
    for number, entry in enumerate(items(file, "entries.item"), 1):
        where = f"entry {number}"
        try:
            location = entry.get("location") or {}
            position = whereabouts.position(location.get("latitude"), location.get("longitude"))
            time = None
            try:
                time = _time(entry, position)
            except Unreadable as error:
                yield problem(file.path, kept_without(error, "note"), where)
            yield _record(entry, time, position)
        except (Unreadable, TypeError, AttributeError, OverflowError) as error:
            yield problem(file.path, error, where)


def _record(entry: Object, time: datetime | None, position: whereabouts.Position | None) -> Record:
    words = _MOMENT.sub(r"\1", entry.get("text") or _rich_text(entry))
    words = _GAP.sub("\n\n", "".join(_ESCAPE.split(words))).strip()
    spoken = (labelled("Recording", a.get("transcription")) for a in entry.get("audios") or ())
    text = joined("\n\n", [words, *spoken]) or _media_only(entry)
    if not text:
        raise LeftOut("The entry is empty.")
    location = entry.get("location") or {}
    name = joined(", ", map(location.get, ("userLabel", "placeName", "localityName", "country")))
    return Record(
        text,
        source_id=str(entry.get("uuid") or "") or None,
        time=time,
        author=ME,
        title=_title(words),
        place=name if location.get("localityName") else whereabouts.place(name, position),
        position=position,
        tags=tuple(map(str, entry.get("tags") or ())),
    )


def _rich_text(entry: Object) -> str:
    """Some entries have their words only here, as JSON within the JSON."""
    try:
        runs = json.loads(entry.get("richText") or "{}").get("contents", ())
    except ValueError as error:
        raise Unreadable("The entry's text is damaged.") from error
    return "".join(run.get("text", "") for run in runs).replace("\\", "\\\\")


def _media_only(entry: Object) -> str:
    """An entry without words still says where the person was, and when."""
    counts = {noun: len(entry.get(key) or ()) for key, noun in _MEDIA.items()}
    told = (f"{n} {noun}{'s' * (n > 1)}" for noun, n in counts.items() if n)
    return labelled("Journal entry", joined(", ", told))


def _title(words: str) -> str | None:
    """Day One shows a short first line as the title."""
    first, _, rest = words.partition("\n")
    is_title = first.startswith("# ") or (rest and len(first) <= _LONGEST_TITLE)
    return first.lstrip("# ").strip() or None if is_title else None


def _time(entry: Object, position: whereabouts.Position | None) -> datetime | None:
    spelling = entry.get("creationDate") or entry.get("modifiedDate")
    zone = whereabouts.named_zone(entry.get("timeZone") or "")
    if position and not zone:
        zone = places.zone_at(*position)
    return whereabouts.on_clock(parse_time(str(spelling)), zone) if spelling else None
