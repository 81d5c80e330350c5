"""Characters that a page would hide, or a terminal obey, are given by their Unicode numbers."""

import re

_LINE_BREAK = re.compile(r"\r\n?|[\v\f\x85\u2028\u2029]")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f]")


def text(raw: str) -> str:
    """With every line break as a line feed, and no other control character but the tab."""
    return _CONTROL.sub(lambda found: spelt_out(found[0]), _LINE_BREAK.sub("\n", raw))


def spelt_out(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def json_text(dumped: str) -> str:
    """Escapes what JSON allows raw, although terminals obey it or editors break lines at it."""
    return re.sub(r"[\x7f-\x9f\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", dumped)
