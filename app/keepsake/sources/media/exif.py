"""A photo's EXIF and IPTC tags."""

import math
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from keepsake.sources.media.boilerplate import own_words
from keepsake.sources.media.details import Details, degrees, position, tag_time

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

_IPTC_KEYWORDS = (2, 25)
_IPTC_CAPTION = (2, 120)


def exif_details(image: "ImageFile") -> Details:
    from PIL.ExifTags import GPS, IFD, Base

    main = image.getexif()
    # Some writers put the times in the main directory.
    shot, gps = main.get_ifd(IFD.Exif), main.get_ifd(IFD.GPSInfo)

    def text(tag: int) -> str:
        return _text(shot.get(tag) or main.get(tag))

    def windows_text(tag: int) -> str:
        return bytes(main.get(tag, b"")).decode("utf-16-le", "ignore").rstrip("\0")

    taken = text(Base.DateTimeOriginal)
    captions = own_words(text(Base.ImageDescription), windows_text(Base.XPComment))
    return Details(
        taken=tag_time(taken and taken + text(Base.OffsetTimeOriginal), taken),
        saved=tag_time(text(Base.DateTimeDigitized), text(Base.DateTime)),
        position=position(
            _coordinate(gps.get(GPS.GPSLatitude), gps.get(GPS.GPSLatitudeRef)),
            _coordinate(gps.get(GPS.GPSLongitude), gps.get(GPS.GPSLongitudeRef)),
        ),
        captions=tuple(c for c in captions if c not in (text(Base.Make), text(Base.Model))),
        keywords=tuple(map(str.strip, windows_text(Base.XPKeywords).split(";"))),
    )


def iptc_details(image: "ImageFile") -> Details:
    from PIL.IptcImagePlugin import getiptcinfo

    tags = getiptcinfo(image) or {}

    def texts(tag: tuple[int, int]) -> tuple[str, ...]:
        values = tags.get(tag, [])
        return tuple(map(_text, values if isinstance(values, list) else [values]))

    return Details(captions=own_words(*texts(_IPTC_CAPTION)), keywords=texts(_IPTC_KEYWORDS))


def _text(value: object) -> str:
    text = value.decode("latin-1") if isinstance(value, bytes) else str(value or "")
    # Pillow reads these tags as Latin-1, but most writers mean UTF-8.
    with suppress(UnicodeError):
        text = text.encode("latin-1").decode()
    return text.partition("\0")[0].strip()


def _coordinate(value: Any, hemisphere: object) -> float:
    if not value:
        return math.nan
    whole, *fractions = map(float, value if isinstance(value, tuple) else (value,))
    # Unused seconds are sometimes written 0/0.
    parts = [whole, *(0 if math.isnan(part) else part for part in fractions)]
    return degrees(parts, _text(hemisphere).upper().startswith(("S", "W")))
