"""What the readers of all chat exports share."""

from datetime import UTC, datetime
from hashlib import blake2b

from keepsake.records import ASSISTANT, ME
from keepsake.sources.file import Unreadable
from keepsake.sources.times import on_this_clock, parse_time

# What a message raises when its JSON has another shape than the export's.
MALFORMED = (Unreadable, AttributeError, LookupError, TypeError, ValueError, ArithmeticError)

_LAST_UNIX_SECOND = 10**10  # A larger number counts milliseconds.


def fingerprint(description: str) -> str:
    """Knows a message again in a later export, where its chat may have another name."""
    return blake2b(description.encode(errors="replace"), digest_size=12).hexdigest()


def someone(name: str) -> str:
    """Anyone can call themselves "me", and their words must not pass for the person's own."""
    return f"“{name}”" if name.casefold() in {ME, ASSISTANT} else name


def time_of(value: object) -> datetime | None:
    if not value:
        return None
    if isinstance(value, int | float) and 0 < value < _LAST_UNIX_SECOND:
        return datetime.fromtimestamp(value, UTC).astimezone()
    return on_this_clock(parse_time(str(value)))
