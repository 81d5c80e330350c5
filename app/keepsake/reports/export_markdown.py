"""An export as Markdown, for reading. Whatever a memory says is shown, and none of it rendered."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from typing import IO

from keepsake import explaining
from keepsake.records import PICTURES, Answer, Memory
from keepsake.reports import visible

# Besides CommonMark's own: tables, maths, tags, highlights and comments, and bare links.
_MARKUP = re.compile(
    r"[\\`*_\[\]<>|~$#^{]|&(?=\w+;)|==|%%|:(?=//)|(?<=www)\.|@(?=\w)", re.IGNORECASE
)
# A line that opens like a list or a heading's underline, or one that would run into the next.
_LAYOUT = re.compile(r"^(?:[-+=:\t ]|\d+[.)])|[^\n]\n[^\n]", re.MULTILINE)
_BACKTICKS = re.compile("`+")
_NOT_IN_A_NAME = re.compile(r"[^\w ,'()+&-]+")
_NAME_BYTES, _HEADING_CHARACTERS = 100, 60


@dataclass(frozen=True, slots=True)
class Chats:
    # By thread, and by the id of the person's message.
    titles: Mapping[str, str]
    replies: Mapping[str, Answer]


def write_file(memories: Iterable[Memory], chats: Chats, stream: IO[bytes]) -> None:
    """A thread's memories must follow each other."""
    stream.write(b"# Keepsake\n")
    for first, group in _groups(memories):
        stream.write(b"\n")
        _write_group(first, group, chats, "##", stream)


def write_folder(memories: Iterable[Memory], chats: Chats, folder: Path) -> int:
    """Returns the number of files."""
    taken: Counter[str] = Counter()
    for first, group in _groups(memories):
        # With the date in front, no name is hidden, an option, or a device on Windows.
        day = first.time.date().isoformat() if first.time else "Undated"
        shelf = "Threads" if first.thread else day.partition("-")[0]
        name = f"{day} {_safe(_title(first, chats).removeprefix(day)) or first.kind}"
        # Some file systems ignore case, and how an accent is spelt.
        taken[alike := unicodedata.normalize("NFKD", f"{shelf}/{name}".upper().casefold())] += 1
        name += f" ~{taken[alike]}" if taken[alike] > 1 else ""
        (folder / shelf).mkdir(mode=0o700, exist_ok=True)
        with open(folder / shelf / f"{name}.md", "xb", opener=_privately) as stream:
            _write_group(first, group, chats, "#", stream)
    return taken.total()


def _privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _groups(memories: Iterable[Memory]) -> Iterator[tuple[Memory, Iterable[Memory]]]:
    for _, group in groupby(memories, lambda memory: memory.thread or (memory.id,)):
        first = next(group)
        yield first, chain([first], group)  # noqa: B031


def _write_group(
    first: Memory, group: Iterable[Memory], chats: Chats, level: str, stream: IO[bytes]
) -> None:
    stream.write(f"{level} {_inline(_title(first, chats))}\n".encode())
    for memory in group:
        stream.write("".join(f"\n{block}\n" for block in _blocks(memory, chats, level)).encode())


def _blocks(memory: Memory, chats: Chats, level: str) -> Iterator[str]:
    when = memory.time.isoformat(" ", "minutes") if memory.time else None
    if memory.thread:
        yield f"{level}# {_inline(', '.join(filter(None, (memory.author, when))) or memory.kind)}"
    reply = chats.replies.get(memory.id)
    details = {
        "Reply": reply and reply.general and explaining.GENERAL,
        "Reply written by": reply and reply.why.model,
        "Why this reply": reply and reply.why.reason,
        "Title": memory.thread and memory.title,
        "Time": not memory.thread and when,
        "From": (not memory.thread or memory.address)
        and " ".join(filter(None, (memory.author, memory.address))),
        "To": ", ".join(memory.recipients),
        "Place": memory.place,
        "Tags": ", ".join(memory.tags),
        "Source": memory.kind != "message" and memory.source,
        "Memory": f"{memory.id}, {memory.kind}" + ", pinned" * memory.pinned,
    }
    if memory.text.strip():
        yield _block(memory.text)
    for label, text in (
        ("Caption" if memory.kind in PICTURES else "Summary", memory.summary),
        ("Description", memory.description),
        ("Text in the picture", memory.ocr),
        ("Keepsake replied", reply.text if reply else None),
    ):
        if text and text.strip():
            yield from (f"**{label}**", _block(text))
    yield "\n".join(
        f"- {label}: {_inline(value)}"
        for label, value in details.items()
        if value and isinstance(value, str)
    )


def _title(memory: Memory, chats: Chats) -> str:
    if memory.thread:
        return chats.titles.get(memory.thread, memory.thread)
    opening = " ".join(memory.body[: 4 * _HEADING_CHARACTERS].split())
    if len(opening) > _HEADING_CHARACTERS:
        opening = f"{opening[:_HEADING_CHARACTERS].rsplit(' ', 1)[0]}…"
    return memory.title or opening or memory.kind


def _inline(text: str) -> str:
    line = visible.text(" ".join(text.split()))
    return _MARKUP.sub(lambda found: "".join(f"\\{mark}" for mark in found[0]), line)


def _block(raw: str) -> str:
    """Prose stays as it is. Anything else is fenced, which keeps it word for word too."""
    text = visible.text(raw).strip("\n")
    if not _MARKUP.search(text) and not _LAYOUT.search(text):
        return text
    fence = "`" * max([3, *(len(run) + 1 for run in _BACKTICKS.findall(text))])
    return f"{fence}text\n{text}\n{fence}"


def _safe(title: str) -> str:
    words = " ".join(_NOT_IN_A_NAME.sub(" ", unicodedata.normalize("NFC", title)).split())
    return words.encode()[:_NAME_BYTES].decode(errors="ignore").strip()
