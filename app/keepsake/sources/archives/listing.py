"""The files in a zip archive, under names that are safe to join to its path."""

import io
import stat
from contextlib import suppress
from typing import BinaryIO
from zipfile import BadZipFile, ZipFile, ZipInfo

from keepsake.sources.archives import limits
from keepsake.sources.file import Unreadable

_UTF8_NAME = 0x800
_ENTRY_SIGNATURE = b"PK\1\2"
_MAX_ENTRY_BYTES = 512


class _Counting:
    """`ZipFile` reads the whole listing at once, which is the moment to refuse an endless one."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self.tell = stream.tell

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._stream.seek(offset, whence)

    def read(self, count: int = -1) -> bytes:
        if count > limits.MAX_MEMBERS * _MAX_ENTRY_BYTES:
            raise limits.TooManyMembers
        data = self._stream.read(count)
        if data.count(_ENTRY_SIGNATURE) > limits.MAX_MEMBERS:
            raise limits.TooManyMembers
        return data


def members_of(stream: BinaryIO) -> dict[str, ZipInfo]:
    """Leaves out folders, links and whatever is hidden."""
    try:
        with ZipFile(_Counting(stream)) as archive:
            listed = archive.infolist()
    except (BadZipFile, NotImplementedError, ValueError) as error:
        raise Unreadable(
            "The archive is damaged, incomplete or not a zip file. Download or copy it again."
        ) from error
    members: dict[str, ZipInfo] = {}
    for number, member in enumerate(listed, 1):
        if name := _visible_name(member):
            # Appending to an archive can repeat a name.
            while name in members:
                folder, slash, last = name.rpartition("/")
                name = f"{folder}{slash}({number}) {last}"
            members[name] = member
    return members


def _visible_name(member: ZipInfo) -> str:
    name = member.filename.replace("\\", "/")
    if name.endswith("/") or stat.S_ISLNK(member.external_attr >> 16):
        return ""
    if not name.isascii() and not member.flag_bits & _UTF8_NAME:
        # macOS writes UTF-8 names without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    parts = [part for part in name.split("/") if part not in {"", ".", ".."}]
    hidden = any(part.startswith(".") or part == "__MACOSX" for part in parts)
    return "" if hidden else "/".join(parts)
