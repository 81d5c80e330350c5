"""Where a note's YAML properties end and its body begins."""

import re

# A note may also open with a horizontal rule, so the first thing inside must be a property.
_BLOCK = re.compile(
    r"\s*+---[ \t\r]*\n((?=(?:\s|#.*+)*+[^\n:]+:).*+(?:\n.*+)*?)\n(?:---|\.\.\.)[ \t\r]*(?:\n|\Z)"
)


def split(text: str) -> tuple[str, str]:
    """Return the front matter, which may be empty, and the body."""
    block = _BLOCK.match(text)
    return (block[1], text[block.end() :]) if block else ("", text)
