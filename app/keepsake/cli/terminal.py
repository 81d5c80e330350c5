"""Writing to the terminal. Results go to stdout, all else to stderr, and text stays text."""

import json
import re
import shutil
import sys
import textwrap
import time
from typing import Any

import click

from keepsake import moments
from keepsake.days import time_left
from keepsake.records import Hit, Memory, Progress

# Control characters could move the cursor, retitle the window or write to the clipboard.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# These reorder what follows them, even other fields of the line. Hebrew and Arabic need none.
_REORDERING = re.compile(r"[\u202a-\u202e\u2066-\u2069]")
# JSON allows these raw, but terminals obey some and `splitlines` breaks at others.
_RAW_IN_JSON = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_SECONDS_BETWEEN_UPDATES = {True: 0.1, False: 10.0}


def inert(text: str) -> str:
    text = _REORDERING.sub("", text).replace("\r\n", "\n").replace("\f", "\n\n")
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def say(text: str = "", *, newline: bool = True, dim: bool = False) -> None:
    click.secho(inert(text), nl=newline, dim=dim or None)


def warn(text: str) -> None:
    click.echo(inert(text), err=True)


def say_json(value: dict[str, Any]) -> None:
    line = json.dumps(value, ensure_ascii=False)
    click.echo(_RAW_IN_JSON.sub(lambda c: f"\\u{ord(c[0]):04x}", line))


def heading(memory: Memory) -> str:
    when = memory.time.date().isoformat() if memory.time else "no date"
    parts = [memory.id, when, memory.kind, memory.author, memory.title, memory.place]
    parts.append("pinned" if memory.pinned else None)
    return "  ".join(" ".join(part.split()) for part in parts if part)


def say_hit(hit: Hit, label: str = "", lines: int = 3) -> None:
    spot = f"  page {hit.page}" if hit.page else ""
    spot += "" if hit.second is None else f"  at {moments.clock(hit.second)}"
    say_memory(hit.memory, hit.passage, label, lines, spot)


def say_memory(memory: Memory, text: str, label: str = "", lines: int = 3, spot: str = "") -> None:
    """Its heading, and the start of some of its text."""
    width = max(40, min(shutil.get_terminal_size().columns, 100))
    say(label + heading(memory) + spot, dim=True)
    flowing = " ".join(text[: width * lines * 2].split())
    wrapped = textwrap.fill(flowing, width - 4, max_lines=lines, placeholder=" …")
    if wrapped:
        say(textwrap.indent(wrapped, "    "))


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


class ProgressLine:
    """One line that is redrawn on a terminal; in a log, a line now and then."""

    def __init__(self) -> None:
        self._step = ""
        self._shown_at = 0.0
        self._drawn = 0
        self._noticed: set[str] = set()

    def show(self, progress: Progress) -> None:
        live = sys.stderr.isatty()
        due = time.monotonic() - self._shown_at > _SECONDS_BETWEEN_UPDATES[live]
        is_few = progress.unit == "items" and 0 < progress.total < 100
        is_brief = not live and is_few and (progress.seconds_left or 0) < 20
        if is_brief or (progress.step == self._step and not due):
            return
        self._step, self._shown_at = progress.step, time.monotonic()
        text = inert(f"{progress.step}…{_amount(progress)}")
        if live:
            text = text[: shutil.get_terminal_size().columns - 1]
            click.echo(f"\r{text:<{self._drawn}}", err=True, nl=False)
            self._drawn = len(text)
        else:
            click.echo(text, err=True)

    def notice(self, text: str) -> None:
        if text not in self._noticed:
            self._noticed.add(text)
            self.clear()
            warn(text)

    def clear(self) -> None:
        if self._drawn:
            click.echo(f"\r{' ' * self._drawn}\r", err=True, nl=False)
            self._drawn = 0


def _amount(progress: Progress) -> str:
    if not progress.total:
        return ""
    if progress.unit == "items":
        left = f", {time_left(progress.seconds_left)}" if progress.seconds_left else ""
        return f" {progress.done:,} of {progress.total:,}{left}"
    size = f" of {progress.total / 1e6:,.0f} MB" if progress.total > 1e6 else ""
    return f" {progress.done / progress.total:.0%}{size}"
