"""The time that phones, messengers and screenshot tools put in a file's name."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from keepsake.sources.media.details import Details

# IMG_20240101_004149, Screenshot 2024-01-01 at 12.41.49 AM, signal-2024-01-01-004149
_STAMP = re.compile(
    r"""(?<!\d) ((?:19|20)\d\d) [-_.]? (\d\d) [-_.]? (\d\d)
    (?: [-_T\ ]{0,3} | \ [^\W\d]{1,5}\ (?:[^\W\d]{1,5}\ )? | ,\ | \ \( )
    (\d\d | \d(?=\D)) [-_.:h]? (\d\d) [-_.:m]? (\d\d) (?:\d{3})? (?!\d)
    (?: \s? ([AP]) \.?\s?M (?![a-z]) )?""",
    re.IGNORECASE | re.VERBOSE,
)
_MILLISECONDS = re.compile(r"(?:FB_IMG_|IMG_|VID_|mmexport|wx_camera_)?(1[2-9]\d{8})\d{3}")


def details_in_name(stem: str) -> Details:
    if epoch := _MILLISECONDS.fullmatch(stem):
        return Details(instant=datetime.fromtimestamp(int(epoch[1]), UTC))
    if stamp := _STAMP.search(stem):
        year, month, day, hour, minute, second = map(int, stamp.groups()[:6])
        if half := stamp[7]:
            hour = hour % 12 + (12 if half in "Pp" else 0)
        with suppress(ValueError):  # Some other number.
            time = datetime(year, month, day, hour, minute, second)
            # Pixel phones alone name their files in UTC.
            if stem.startswith("PXL_"):
                return Details(instant=time.replace(tzinfo=UTC))
            return Details(taken=time)
    return Details()
