"""Marks such as "[1:05] " that open a line of a transcript, and say when it was said or shown.

They are part of the text, so they survive editing and export.
"""

import re

MARK = re.compile(r"^\[(?:(\d{1,3}):)?(\d\d?):(\d\d)\] ", re.MULTILINE)


def clock(second: float) -> str:
    minutes, seconds = divmod(int(second), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def marked(second: float, text: str) -> str:
    return f"[{clock(second)}] {text}"


def at(text: str, position: int) -> int | None:
    """The second of the last mark that starts at or before the position."""
    second = None
    for mark in MARK.finditer(text):
        if mark.start() > position:
            break
        hours, minutes, seconds = map(int, mark.groups("0"))
        second = (hours * 60 + minutes) * 60 + seconds
    return second


def unmarked(text: str) -> str:
    return MARK.sub("", text)
