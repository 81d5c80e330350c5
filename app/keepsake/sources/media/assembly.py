"""Makes one record of all that a file's tags, its sidecars and its name say."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime, timedelta, timezone, tzinfo
from functools import partial
from typing import TypeVar

from keepsake.records import Kind, Media, Problem, Record, TimeOrigin
from keepsake.sources.file import File, LeftOut, Unreadable, problem
from keepsake.sources.media import takeout, xmp
from keepsake.sources.media.details import Details
from keepsake.sources.media.names import details_in_name
from keepsake.sources.notes import dated
from keepsake.sources.places import place_at, zone_at

_T = TypeVar("_T")
_ZONE_STEP = timedelta(minutes=15)
_WIDEST_OFFSET = timedelta(hours=14)
_SAVING_TIME = timedelta(minutes=2)


def assemble(
    file: File, kind: Kind, media: Media | None, tags: Mapping[str, Callable[[], Details]]
) -> Iterator[Record | Problem]:
    """`tags` names each way of reading the file's own details, the most trusted first."""
    sidecars: dict[str, Callable[[], Details]] = {
        "XMP sidecar": partial(xmp.sidecar_details, file),
        "Takeout sidecar": partial(takeout.sidecar_details, file, kind),
    }
    found = []
    for where, read in {**tags, **sidecars}.items():
        try:
            found.append(read())
        except LeftOut:
            raise
        except Exception:  # Tags can hold a value of any type in any place.
            cause = f"This part is damaged. The {kind} was imported without it."
            yield problem(file.path, Unreadable(cause), where)
    # A place that the person set in a photo library is in the sidecar, so the last one counts.
    position = _first(details.position for details in reversed(found))
    time, origin = _capture_time(found, details_in_name(file.path.stem), position)
    record = Record(
        _text([caption.strip() for details in found for caption in details.captions]),
        kind,
        time=time,
        time_origin=origin,
        title=file.path.stem,
        place=position and place_at(*position),
        entities=tuple(name for details in found for name in details.people),
        tags=tuple(keyword for details in found for keyword in details.keywords),
        position=position,
        media=media,
        fingerprint=file.fingerprint(),
        whole_file=True,
    )
    saved = _first(details.saved for details in found)
    for item in dated(record, file):
        if saved and isinstance(item, Record) and item.time_origin == "file":
            item = replace(item, time=saved, time_origin="source")
        yield item


def _first(values: Iterable[_T | None]) -> _T | None:
    return next(filter(None, values), None)


def _text(captions: list[str]) -> str:
    """Editors copy a caption into several tags, some of which cut it short."""
    distinct = dict.fromkeys(filter(None, captions))
    return "\n".join(
        caption
        for caption in distinct
        if not any(other != caption and other.startswith(caption) for other in distinct)
    )


def _capture_time(
    found: list[Details], name: Details, position: tuple[float, float] | None
) -> tuple[datetime | None, TimeOrigin]:
    for details in (*found, name):
        origin: TimeOrigin = "name" if details is name else "source"
        if details.taken:
            return details.taken, origin
        if instant := details.instant:
            zone = (position and zone_at(*position)) or _zone_between(instant, name.taken)
            return instant.astimezone(zone), origin
    return None, "source"


def _zone_between(instant: datetime, wall_clock: datetime | None) -> tzinfo | None:
    """A name in local time and a tag in UTC give the zone, if they tell of one moment."""
    if wall_clock is None:
        return None
    difference = wall_clock.replace(tzinfo=instant.tzinfo) - instant
    offset = round(difference / _ZONE_STEP) * _ZONE_STEP
    agree = abs(offset) <= _WIDEST_OFFSET and abs(difference - offset) <= _SAVING_TIME
    return timezone(offset) if agree else None
