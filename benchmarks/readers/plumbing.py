"""Mail, JSON Lines, notes and archives."""

import json
import mailbox
import random
from collections.abc import Callable, Iterator
from email import message_from_bytes
from email.message import Message
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from benchmarks.readers.case import Case

_WORDS = [
    *("the", "ferry", "leaves", "at", "nine", "and", "we", "meet", "Ana", "by", "old", "café"),
    *("after", "lunch", "because", "tickets", "were", "cheaper", "on", "Monday", "last", "year"),
]
_MAIL = """\
Received: by mail.example.com; Mon, 8 May 2023 13:56:41 +0200
X-Gmail-Labels: Inbox,Opened,Trips
From: Ana Lima <ana@example.com>
To: Jo Park <jo@example.com>, sam@example.com
Subject: Re: Plans for week {number}
Date: Mon, 8 May 2023 13:56:40 +0200
Message-ID: <{number}@example.com>
References: <first-{number}@example.com>
Content-Type: multipart/alternative; boundary="b"

--b
Content-Type: text/plain; charset=utf-8

{text}

On Mon, 8 May 2023 at 09:00, Jo Park <jo@example.com> wrote:
> Shall we go?
--b
Content-Type: text/html; charset=utf-8

<div>{text}</div>
--b--
"""


def _texts(count: int, lines: int) -> Iterator[tuple[int, str]]:
    chance = random.Random(1)
    for number in range(count):
        yield number, "\n".join(" ".join(chance.choices(_WORDS, k=13)) for _ in range(lines))


def _mails(count: int) -> Iterator[str]:
    return (_MAIL.format(number=number, text=text) for number, text in _texts(count, 20))


def _notes(count: int) -> Iterator[str]:
    return (text for _, text in _texts(count, 30))


def _markdown_notes(count: int) -> Iterator[str]:
    heading = (
        "---\ndate: 2023-05-08\ntags: [trip, family]\n---\n# Plans\n\nWith [[Ana]] #travel\n\n"
    )
    return (heading + note for note in _notes(count))


def _files(suffix: str, contents: Callable[[int], Iterator[str]]) -> Callable[[Path, int], Path]:
    def write(folder: Path, count: int) -> Path:
        for number, content in enumerate(contents(count)):
            (folder / f"{number}{suffix}").write_text(content, "utf-8")
        return folder

    return write


def _write_mbox(folder: Path, count: int) -> Path:
    envelope = "From 17@xxx Mon May 08 13:56:40 +0000 2023\n"
    (path := folder / "mail.mbox").write_text(
        envelope + f"\n{envelope}".join(_mails(count)), "utf-8"
    )
    return path


def _write_jsonl(folder: Path, count: int) -> Path:
    message = {"kind": "message", "time": "2023-05-08T13:56:40", "author": "Ana", "thread": "Trip"}
    lines = (
        json.dumps(message | {"id": number, "text": text}) for number, text in _texts(count, 2)
    )
    (path := folder / "chat.jsonl").write_text("\n".join(lines), "utf-8")
    return path


def _write_zip(folder: Path, count: int) -> Path:
    with ZipFile(path := folder / "export.zip", "w", ZIP_DEFLATED) as archive:
        for number, mail in enumerate(_mails(count)):
            archive.writestr(f"Mail/{number}.eml", mail)
    return path


def _payloads(message: Message) -> object:
    return [part.get_payload(decode=True) for part in message.walk()]


def _bare_mbox(path: Path) -> None:
    mails = mailbox.mbox(path)
    for message in mails:
        _payloads(message)
    mails.close()


def _bare_eml(folder: Path) -> None:
    for path in folder.iterdir():
        _payloads(message_from_bytes(path.read_bytes()))


def _bare_zip(path: Path) -> None:
    with ZipFile(path) as archive:
        for member in archive.infolist():
            _payloads(message_from_bytes(archive.read(member)))


def _bare_jsonl(path: Path) -> None:
    with path.open("rb") as lines:
        for line in lines:
            json.loads(line)


def _bare_markdown(folder: Path) -> None:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark")
    for path in folder.iterdir():
        parser.parse(path.read_text("utf-8"))


def _bare_text(folder: Path) -> None:
    from charset_normalizer import from_path

    for path in folder.iterdir():
        str(from_path(path).best())


CASES = {
    "mbox": Case(_write_mbox, 3000, "mailbox.mbox, parts decoded", _bare_mbox),
    "eml": Case(_files(".eml", _mails), 2000, "email, parts decoded", _bare_eml),
    "zip": Case(_write_zip, 2000, "zipfile and email, parts decoded", _bare_zip),
    "jsonl": Case(_write_jsonl, 50_000, "json.loads of each line", _bare_jsonl),
    "markdown": Case(_files(".md", _markdown_notes), 1000, "markdown-it", _bare_markdown),
    "text": Case(_files(".txt", _notes), 2000, "charset-normalizer", _bare_text),
}
