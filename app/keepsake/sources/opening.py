"""Opens a file for its reader, with a view of the files beside it."""

import errno
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from keepsake.records import DateOrder
from keepsake.sources.archives import archive_in
from keepsake.sources.file import UNSUPPORTED, File, LeftOut, Stored, Unreadable, with_head
from keepsake.sources.locating import InnerFolder, locate, stamp_of
from keepsake.sources.recent import Recent

_TAKEOUT_PART = re.compile(r"(takeout.*?)(?:-\d\d?)?-\d{3}(?: ?\(\d+\))?\.zip", re.IGNORECASE)
_LISTED_NAMES_KEPT = 300_000
# Two changes within one tick of the file system's clock leave a folder with the same stamp.
_CLOCK_TICK_SECONDS = 0.02

_listings = Recent[frozenset[str]](_LISTED_NAMES_KEPT)


@contextmanager
def opened(path: Path, date_order: DateOrder | None = None) -> Iterator[File]:
    """Raises `OSError` or `Unreadable` if the file is gone or cannot be unpacked."""
    file = locate(path)
    if not isinstance(file, Stored):
        raise LeftOut(UNSUPPORTED)
    with file.open() as stream:
        yield with_head(path, file.size, file.modified, stream, _Folder(path.parent), date_order)


def list_afresh(folder: Path) -> frozenset[str]:
    """Memory cards do not always change a folder's stamp, so a walk never trusts it."""
    _listings.forget(folder)
    return _names_on_disk(folder)


@dataclass(frozen=True, slots=True)
class _Folder:
    path: Path

    def names(self) -> frozenset[str]:
        parts = self._inner_parts()
        if not parts:
            return _names_on_disk(self.path)
        if len(parts) == 1:
            return _names_in(parts[0])
        stamp = tuple(part.archive.stamp for part in parts)
        if (names := _listings.get(self.path, stamp)) is None:
            names = frozenset[str]().union(*map(_names_in, parts))
            _listings.put(self.path, stamp, names, len(names))
        return names

    def read(self, name: str, limit: int) -> bytes:
        # The name may come from a file's content, so only a listed one is opened.
        if name not in self.names():
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
        holders = (part for part in self._inner_parts() if name in _names_in(part))
        folder = next((f"{part.archive.path}/{part.name}" for part in holders), self.path)
        with opened(Path(f"{folder}/{name}")) as file:
            return file.contents(limit)

    def _inner_parts(self) -> list[InnerFolder]:
        """This folder in its archive, and then in the other parts of the same Takeout."""
        own = _inner_folder(self.path)
        if not own:
            return []
        parts = [own]
        path = own.archive.path
        if part := _TAKEOUT_PART.fullmatch(path.name):
            for name in _takeout_parts(_Folder(path.parent).names(), part[1]):
                # A damaged part is reported when its own turn comes.
                with suppress(OSError, Unreadable):
                    if name != path.name and (other := _inner_folder(path.with_name(name))):
                        parts.append(other._replace(name=own.name))
        return parts


def _inner_folder(path: Path) -> InnerFolder | None:
    found = locate(path)
    if isinstance(found, Stored):
        archive = archive_in(found)
        return InnerFolder(archive, "") if archive else None
    return found


def _names_in(folder: InnerFolder) -> frozenset[str]:
    return folder.archive.folders.get(folder.name, frozenset())


def _names_on_disk(folder: Path) -> frozenset[str]:
    status = folder.stat()
    if (names := _listings.get(folder, stamp_of(status))) is None:
        settled = abs(time.time() - status.st_mtime) > _CLOCK_TICK_SECONDS
        names = frozenset(entry.name for entry in folder.iterdir())
        if settled:
            _listings.put(folder, stamp_of(status), names, len(names) + 1)
    return names


@lru_cache(maxsize=4)
def _takeout_parts(names: frozenset[str], export: str) -> list[str]:
    parts = filter(None, map(_TAKEOUT_PART.fullmatch, names))
    return sorted(part[0] for part in parts if part[1] == export)
