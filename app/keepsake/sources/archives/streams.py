"""A zip member as a stream that seeks quickly.

The standard library's unpacks from the start again for each step back, and a video, a PDF or an
archive inside the archive takes thousands of them.
"""

import io
import struct
import zlib
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, BinaryIO, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipInfo

from keepsake.sources.archives.limits import UNPACK_IT
from keepsake.sources.file import MEGABYTE, Unreadable

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_LOCAL_HEADER = struct.Struct("<4s22xHH")
_ENCRYPTED = 0x1
_CHUNK_BYTES = 64 * 1024
# Each takes about 100 KB.
_MOST_BOOKMARKS = 256
_DAMAGED = "Its copy in the archive is damaged. Download or copy the archive again."

# Gives some of the bytes that were asked for: from a position, up to a count.
_ReadAt = Callable[[int, int], bytes]


class Bookmark(NamedTuple):
    packed_position: int
    inflater: "zlib._Decompress"


def is_encrypted(member: ZipInfo) -> bool:
    return bool(member.flag_bits & _ENCRYPTED)


def member_stream(archive: BinaryIO, member: ZipInfo, bookmarks: dict[int, Bookmark]) -> BinaryIO:
    """Streams of one member may share their bookmarks, also between threads."""
    if is_encrypted(member):
        raise Unreadable(f"It is protected by a password. {UNPACK_IT}")
    if member.compress_type not in {ZIP_STORED, ZIP_DEFLATED}:
        raise Unreadable(f"It is compressed by a method other than Deflate. {UNPACK_IT}")
    read_at: _ReadAt = partial(_packed, archive, _data_offset(archive, member), member)
    if member.compress_type == ZIP_DEFLATED:
        read_at = _Inflating(read_at, member.file_size, bookmarks).read_at
    return io.BufferedReader(_Member(read_at, member), _CHUNK_BYTES)


def _data_offset(archive: BinaryIO, member: ZipInfo) -> int:
    archive.seek(max(member.header_offset, 0))
    header = archive.read(_LOCAL_HEADER.size).ljust(_LOCAL_HEADER.size)
    signature, name_length, extra_length = _LOCAL_HEADER.unpack(header)
    if signature != b"PK\3\4":
        raise Unreadable(_DAMAGED)
    return int(archive.tell() + name_length + extra_length)


def _packed(archive: BinaryIO, offset: int, member: ZipInfo, position: int, count: int) -> bytes:
    archive.seek(offset + position)
    return archive.read(max(0, min(count, member.compress_size - position)))


class _Inflating:
    """Saves the inflater's state at even steps, to go on from the nearest after a seek."""

    def __init__(self, packed: _ReadAt, size: int, bookmarks: dict[int, Bookmark]) -> None:
        self._packed = packed
        self._step = max(MEGABYTE, size // _MOST_BOOKMARKS)
        self._bookmarks = bookmarks
        bookmarks.setdefault(0, Bookmark(0, zlib.decompressobj(-zlib.MAX_WBITS)))
        self._resume(0)

    def read_at(self, position: int, count: int) -> bytes:
        nearest = min(position // self._step, len(self._bookmarks) - 1)
        if not nearest * self._step <= self._position <= position:
            self._resume(nearest)
        while self._position < position:
            self._inflate(position - self._position)
        return self._inflate(count)

    def _resume(self, bookmark: int) -> None:
        self._packed_position, inflater = self._bookmarks[bookmark]
        self._inflater = inflater.copy()
        self._position = bookmark * self._step

    def _inflate(self, count: int) -> bytes:
        count = min(count, self._step - self._position % self._step)
        data = b""
        while not data:
            if not (packed := self._inflater.unconsumed_tail):
                packed = self._packed(self._packed_position, _CHUNK_BYTES)
                self._packed_position += len(packed)
            try:
                data = self._inflater.decompress(packed, count)
            except zlib.error as error:
                raise Unreadable(_DAMAGED) from error
            if not data and (self._inflater.eof or not packed):
                raise Unreadable(_DAMAGED)
        self._position += len(data)
        bookmark, past = divmod(self._position, self._step)
        if not past and bookmark not in self._bookmarks:
            self._bookmarks[bookmark] = Bookmark(self._packed_position, self._inflater.copy())
        return data


class _Member(io.RawIOBase):
    """Ends at the declared size, and checks the checksum if all of it is read."""

    def __init__(self, read_at: _ReadAt, member: ZipInfo) -> None:
        self._read_at = read_at
        self._member = member
        self._position = self._checked = self._checksum = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._member.file_size)[whence])
        return self._position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        data = self._next(len(view))
        view[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        return b"".join(iter(partial(self._next, MEGABYTE), b""))

    def _next(self, count: int) -> bytes:
        start, size = self._position, self._member.file_size
        if start >= size or not count:
            return b""
        data = self._read_at(start, min(count, size - start))
        if start <= self._checked < start + len(data):
            self._checksum = zlib.crc32(data[self._checked - start :], self._checksum)
            self._checked = start + len(data)
        if not data or (self._checked == size and self._checksum != self._member.CRC):
            raise Unreadable(_DAMAGED)
        self._position += len(data)
        return data
