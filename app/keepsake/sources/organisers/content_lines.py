"""The `NAME;PARAMETER=x:value` lines that calendars and contact cards are both made of."""

import binascii
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from keepsake.sources.file import MEGABYTE, File, TooLarge, Unreadable
from keepsake.sources.mail.charsets import decode
from keepsake.sources.organisers.decoding import opening, raw, text_stream, utf8

MAX_FILE_BYTES = 512 * MEGABYTE
CUT_SHORT = "It has no END line, so the file may be cut short. What is there was imported."

_NAME = re.compile(r"\ufeff?[A-Za-z][\w.-]*+(?::(?!//)|;(?! ))")
_HEAD = re.compile(r'\ufeff?(?:([\w-]++)\.)?([A-Za-z][\w-]*+)(;(?:[^":]++|"[^"]*+")*+|;[^:]*+)?:')
_PARAMETER = re.compile(r';(?:([\w-]++)=)?((?:[^";]++|"[^"]*+")*+)')
# Any other backslash is the person's own, as in C:\Users.
_ESCAPE = re.compile(r'\\([nN\\,;:"])')
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_ITEMS = {mark: re.compile(rf"(?:^|{mark})((?:[^\\{mark}]++|\\.?)*+)") for mark in ",;"}


@dataclass(slots=True)
class Line:
    """Decoded only when asked, since most of a file is photos and bookkeeping."""

    # Apple ties a label to a line with a shared prefix, as in `item1.TEL` and `item1.X-ABLabel`.
    group: str | None
    name: str
    parameters: str
    value: str

    def parameter(self, name: str) -> str:
        """All its values, with commas between. A bare word, as in `TEL;CELL`, is a TYPE."""
        if not self.parameters:
            return ""
        pairs = _PARAMETER.findall(self.parameters)
        values = ",".join(value for key, value in pairs if (key.upper() or "TYPE") == name)
        return utf8(raw(values.replace('"', ""))).strip()

    def text(self) -> str:
        return _unescaped(self._decoded())

    def items(self, separator: str) -> list[str]:
        return list(map(_unescaped, _ITEMS[separator].findall(self._decoded())))

    def _decoded(self) -> str:
        quoted = _is_quoted_printable(self.parameters)
        if self.value.isascii() and not quoted:
            return self.value
        data = binascii.a2b_qp(raw(self.value)) if quoted else raw(self.value)
        charset = self.parameter("CHARSET")
        # Text that is whole without it has been saved again as UTF-8, whatever it declares.
        if charset and (quoted or _STRAY_BYTE.search(self.value)):
            try:
                return decode(data, charset)
            except Unreadable as error:
                raise Unreadable(f"Its character set, {charset[:40]!r}, is unknown.") from error
        return utf8(data)


@dataclass(slots=True)
class Component:
    name: str
    line_number: int
    # The VCALENDAR around it.
    outer: "Component | None" = None
    lines: dict[str, list[Line]] = field(default_factory=dict)
    parts: list["Component"] = field(default_factory=list)
    ended: bool = False

    @property
    def where(self) -> str:
        return f"line {self.line_number}"

    def all(self, *names: str) -> list[Line]:
        return [line for name in names for line in self.lines.get(name, ()) if line.value]

    def first(self, name: str) -> Line | None:
        return next((line for line in self.lines.get(name, ()) if line.value), None)

    def text(self, name: str) -> str:
        line = self.first(name)
        return line.text() if line else ""

    def categories(self) -> tuple[str, ...]:
        return tuple(name for line in self.all("CATEGORIES") for name in line.items(","))


def begins(file: File, name: str, suffixes: Collection[str]) -> bool:
    """Other text may come first only in a file that is named for the format."""
    mark, start = f"BEGIN:{name}", opening(file)
    return mark in (start if file.suffix in suffixes else start[: len(mark)]).upper()


def components(file: File, names: Collection[str]) -> Iterator[Component]:
    """Stream the components with these names. Whatever is nested in one is among its parts."""
    if file.size > MAX_FILE_BYTES:
        raise TooLarge("file", MAX_FILE_BYTES)
    outer = current = Component("VCALENDAR", 1)
    found: Component | None = None
    after_agent = False
    with text_stream(file) as stream:
        for number, line in _unfolded(stream):
            if line.name not in ("BEGIN", "END"):
                current.lines.setdefault(line.name, []).append(line)
                # A card may hold the whole card of the person's assistant, after this line.
                after_agent = line.name == "AGENT" and not line.value
                continue
            name = line.value.partition("\n")[0].strip().upper()
            is_agent, after_agent = after_agent, False
            if line.name == "END":
                if found and current is found:
                    found.ended = True
                    yield found
                    found = None
                current = found or outer
            elif name in names and not is_agent:
                if found:
                    yield found
                found = current = Component(name, number, outer)
            else:
                current = Component(name, number)
                if name == "VCALENDAR":
                    outer = current
                elif found:
                    found.parts.append(current)
    if found:
        yield found


def _unfolded(physical_lines: Iterable[str]) -> Iterator[tuple[int, Line]]:
    pieces: list[str] = []
    start = 0
    after_blank = False
    for number, text in enumerate(physical_lines, 1):
        text = text.removesuffix("\n")
        if not text:
            after_blank = True
            continue
        # Quoted-printable goes on after "=" with no indent. Android also ends a value that way.
        soft_break = bool(pieces) and pieces[-1][-1:] == "=" and _is_quoted_printable(pieces[0])
        if soft_break and not (text.startswith("END:V") or (after_blank and _NAME.match(text))):
            pieces[-1] = pieces[-1][:-1]
            pieces.append(text)
        elif text[0] in " \t":
            pieces.append(text[1:])
        elif _NAME.match(text):
            if line := _line(pieces):
                yield start, line
            pieces, start = [text], number
        else:
            # Careless programs leave the line breaks in a description as they are.
            pieces.append(f"\n{text}")
        after_blank = False
    if line := _line(pieces):
        yield start, line


def _line(pieces: list[str]) -> Line | None:
    text = "".join(pieces)
    head = _HEAD.match(text)
    return head and Line(head[1], head[2].upper(), head[3] or "", text[head.end() :].rstrip(" \t"))


def _is_quoted_printable(head: str) -> bool:
    return "QUOTED-PRINTABLE" in head[:200].partition(":")[0].upper()


def _unescaped(text: str) -> str:
    if "\\" in text:
        text = _ESCAPE.sub(lambda escape: "\n" if escape[1] in "nN" else escape[1], text)
    return text.strip()
