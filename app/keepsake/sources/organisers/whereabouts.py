"""Where an entry was made, and what the clocks there said."""

import re
from datetime import UTC, datetime, timezone, tzinfo
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from keepsake.sources import places
from keepsake.sources.organisers.wording import joined

Position = tuple[float, float]


def position(latitude: Any, longitude: Any) -> Position | None:
    try:
        degrees = float(latitude), float(longitude)
    except (TypeError, ValueError):
        return None
    return degrees if places.is_position(*degrees) else None


def place(name: str, at: Position | None) -> str | None:
    """The source's own name for it, then whatever that leaves out of the town and country."""
    town = places.place_at(*at) if at else None
    given = _words(name)
    parts = town.split(", ") if town else []
    # A district is of no use after the name of its city.
    if len(parts) > 2 and _words(parts[-2]) <= given:
        parts = parts[-1:]
    return joined(", ", [name, *(part for part in parts if not _words(part) <= given)]) or None


@lru_cache(maxsize=256)
def named_zone(name: str) -> tzinfo | None:
    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        return None


def on_clock(moment: datetime, zone: tzinfo | None) -> datetime:
    """With the zone's offset at that moment, or this computer's. A naive time stays as it is."""
    if moment.tzinfo is None:
        return moment
    local = moment.astimezone(UTC).astimezone(zone)
    offset = local.utcoffset()
    return local if offset is None else local.replace(tzinfo=timezone(offset), fold=0)


def _words(name: str) -> set[str]:
    return set(re.findall(r"\w+", name.casefold()))
