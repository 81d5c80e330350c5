"""The tags of a video or a sound recording, with their names in lower case."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from keepsake.sources.media.boilerplate import own_words
from keepsake.sources.media.details import Details, position, tag_time

_APPLE = "com.apple.quicktime."
_CAPTIONS = ("title", f"{_APPLE}title", "description", f"{_APPLE}description")
# ISO 6709, which phones do not always pad with zeros.
_POSITION = re.compile(r"([+-]\d+(?:\.\d*)?)([+-]\d+(?:\.\d*)?)")
# Recorder apps fill in an artist and an album too.
_SPOKEN = re.compile(r"voice ?(?:memo|note|rec)|^(?:my )?record(?:er|ings?)$|podcast|speech", re.I)


def is_music(tags: dict[str, str]) -> bool:
    artist, album, genre = (tags.get(name, "") for name in ("artist", "album", "genre"))
    return bool(artist and album) and not any(map(_SPOKEN.search, (artist, album, genre)))


def music_details(tags: dict[str, str]) -> Details:
    """Its dates are those of the release, which say nothing of the person's life."""
    song = f"{tags.get('title', '')} by {tags['artist']}, from {tags['album']}"
    return Details(
        captions=(song.strip(),),
        people=(tags["artist"],),
        keywords=("music", tags.get("genre", "")),
    )


def recording_details(tags: dict[str, str]) -> Details:
    day, created = tags.get("date", ""), tags.get("creation_time", "")
    # Editing resets `creation_time`, but not Apple's date. Broadcast WAV has the day apart.
    time = tag_time(tags.get(f"{_APPLE}creationdate", ""), created, f"{day} {created}".strip())
    if time and time.tzinfo is UTC and f"{_APPLE}creationdate" not in tags:
        taken, instant = _at_offset(time, tags.get("com.samsung.android.utc_offset", "")), time
    else:
        taken, instant = time, None
    place = _POSITION.match(tags.get(f"{_APPLE}location.iso6709") or tags.get("location", ""))
    return Details(
        taken=taken,
        instant=instant,
        position=position(float(place[1]), float(place[2])) if place else None,
        captions=own_words(*(tags.get(name, "") for name in _CAPTIONS)),
        keywords=tuple(map(str.strip, tags.get(f"{_APPLE}keywords", "").split(","))),
    )


def _at_offset(instant: datetime, offset: str) -> datetime | None:
    with suppress(ValueError):
        return instant.astimezone(datetime.strptime(offset, "%z").tzinfo)
    return None
