"""An archive's files. Only its listing is kept: each reading opens the archive for itself."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import BinaryIO

from keepsake.records import Problem
from keepsake.sources.archives.limits import MAX_NESTING, UNPACK_IT, Allowance
from keepsake.sources.archives.listing import members_of
from keepsake.sources.archives.streams import Bookmark, is_encrypted, member_stream
from keepsake.sources.file import Stored, Unreadable, problem
from keepsake.sources.recent import Recent

_EXTENSION = re.compile(r"\.[a-z0-9]{1,10}", re.IGNORECASE)
# Office, OpenDocument and EPUB files are zips too.
_DOCUMENT_MARKERS = ("[Content_Types].xml", "mimetype")
# What a zip holds for a file that has no date.
_NO_DATE = (1980, 1, 1)
_LISTED_MEMBERS_KEPT = 300_000
# An archive inside another keeps its bookmarks, which weigh as much as this many listed members.
_BOOKMARKS_WEIGHT = 30_000


class Archive:
    def __init__(self, file: Stored) -> None:
        self.path, self.size, self.stamp = file.path, file.size, file.stamp
        self._file = file
        with file.open() as stream:
            self.members = members_of(stream)

    def member(self, name: str) -> Stored:
        member = self.members[name]
        try:
            dated = member.date_time[:3] != _NO_DATE
            modified = datetime(*member.date_time) if dated else self._file.modified
        except ValueError:
            modified = self._file.modified
        return Stored(
            # Joined as text, so that a name such as "C:/a" cannot start the path afresh.
            Path(f"{self.path}/{name}"),
            member.file_size,
            # The archive's stamp also covers where the member lies, and the sidecars beside it.
            self.stamp and f"{self.stamp} {member.CRC:08x}",
            modified,
            partial(self._open, name, {}),
            self._file.nesting + 1,
        )

    @cached_property
    def folders(self) -> dict[str, frozenset[str]]:
        """The names in each folder. The outermost folder is ""."""
        folders: defaultdict[str, set[str]] = defaultdict(set)
        for name in self.members:
            is_new = True
            while name and is_new:
                name, _, last = name.rpartition("/")
                is_new = name not in folders
                folders[name].add(last)
        return {folder: frozenset(names) for folder, names in folders.items()}

    @contextmanager
    def _open(self, name: str, bookmarks: dict[int, Bookmark]) -> Iterator[BinaryIO]:
        with self._file.open() as outer, member_stream(outer, self.members[name], bookmarks) as own:
            yield own


_archives = Recent[Archive](_LISTED_MEMBERS_KEPT)


def archive_in(file: Stored) -> Archive | None:
    """The archive that this file is, if it is one. Raises if it is a damaged one."""
    if not _may_be_archive(file):
        return None
    if file.nesting >= MAX_NESTING:
        raise Unreadable(f"It is nested more than {MAX_NESTING} levels deep.")
    archive = _archives.get(file.path, file.stamp)
    if not archive:
        archive = Archive(file)
        if file.stamp:
            weight = len(archive.members) + (_BOOKMARKS_WEIGHT if file.nesting else 1)
            _archives.put(file.path, file.stamp, archive, weight)
    return None if any(name in archive.members for name in _DOCUMENT_MARKERS) else archive


def unpacked(file: Stored, allowance: Allowance) -> Iterator[Stored | Problem]:
    """Yield the files in an archive and in those inside it, or else the file itself."""
    try:
        archive = archive_in(file)
    except (Unreadable, OSError) as error:
        yield problem(file.path, error)
        return
    if archive:
        yield from unpacked_members(archive, archive.members, allowance)
    else:
        yield file


def unpacked_members(
    archive: Archive, names: Iterable[str], allowance: Allowance
) -> Iterator[Stored | Problem]:
    members = {name: archive.members[name] for name in sorted(names, key=lambda n: n.split("/"))}
    refused: dict[str, Unreadable] = {}
    for name, member in members.items():
        try:
            Allowance(member.compress_size).spend(member.file_size)
        except Unreadable as error:
            refused[name] = error
    try:
        if members and all(map(is_encrypted, members.values())):
            raise Unreadable(f"The archive is protected by a password. {UNPACK_IT}")
        sizes = (member.file_size for name, member in members.items() if name not in refused)
        allowance.spend(sum(sizes), len(members))
    except Unreadable as error:
        yield problem(archive.path, error)
        return
    for name in members:
        if name in refused:
            yield problem(archive.member(name).path, refused[name])
        else:
            yield from unpacked(archive.member(name), allowance)


def _may_be_archive(file: Stored) -> bool:
    """Other extensions are taken at their word, which spares opening every file in a folder."""
    if _EXTENSION.fullmatch(file.path.suffix):
        return file.path.suffix.lower() == ".zip"
    # Android saves WhatsApp's zips with no extension.
    with file.open() as stream:
        return stream.read(4) == b"PK\3\4"
