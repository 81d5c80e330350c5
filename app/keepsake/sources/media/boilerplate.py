"""Tells a person's caption from what a camera or an app writes in its place."""

import re

_BOILERPLATE = re.compile(
    r"""\W* | [A-Z\ ]*DIGITAL\ (?:STILL\ )?CAMERA | (?:SONY|MINOLTA)\ DSC | SAMSUNG(?:\ C[A-Z\ ]+)?
    | <[^<>]*(?i:samsung|digimax|kenox)[^<>]*> | (?i:exif_jpeg\w*|default|untitled|screenshot)
    | DCIM[\\/]?\d+\S* | (?:IMG|DSC[FN]?|DJI|PXL)_?\d[\d_]*(?:\.\w+)? | Maker:\w+,Date:.*
    | (?:Created\ with|Processed\ with)\ (?:GIMP|VSCO|MOLDIV|Snapseed|Rookie|Focos).*
    # Huawei's shooting modes.
    | (?:oznor|nor|dav|mde|cof|sdr|bty|btf|edf|fbt|ptr|qrf|rbt|rpt|rhdr|hdrpl)(?:[A-Z_]\w*)?""",
    re.VERBOSE,
)


def own_words(*captions: str) -> tuple[str, ...]:
    stripped = (caption.strip("\0 \t\r\n") for caption in captions)
    # Only ASCII, because a caption may well be nothing but emoji.
    return tuple(text for text in stripped if not (text.isascii() and _BOILERPLATE.fullmatch(text)))
