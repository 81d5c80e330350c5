"""What a path stands for, when it may lead into an archive: `export.zip/Photos/a.jpg`."""

import errno
import os
import stat
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from keepsake.sources.archives import Archive, archive_in
from keepsake.sources.file import UNSUPPORTED, LeftOut, Stored, Unreadable


class InnerFolder(NamedTuple):
    archive: Archive
    # With "/" between its parts, and "" for the outermost.
    name: str


def locate(path: Path) -> Stored | InnerFolder | None:
    """None stands for a folder on disk. Raises `OSError` or `Unreadable` if nothing is there."""
    try:
        status = path.stat()
    except OSError:
        # Unlike pathlib's test, this one passes over a path that is too long for the system.
        if outer := next(filter(os.path.isfile, path.parents), None):
            return _inside(_on_disk(outer, outer.stat()), path.parts[len(outer.parts) :])
        raise
    return None if stat.S_ISDIR(status.st_mode) else _on_disk(path, status)


def exists(path: Path) -> bool:
    try:
        locate(path)
    except (OSError, Unreadable):
        return False
    return True


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _on_disk(path: Path, status: os.stat_result) -> Stored:
    if not stat.S_ISREG(status.st_mode):
        raise LeftOut(UNSUPPORTED)
    modified = datetime.fromtimestamp(max(0, int(status.st_mtime)))
    return Stored(path, status.st_size, stamp_of(status), modified, lambda: path.open("rb"))


def _inside(file: Stored, parts: tuple[str, ...]) -> Stored | InnerFolder:
    if archive := archive_in(file):
        if (name := "/".join(parts)) in archive.members:
            return archive.member(name)
        if name in archive.folders:
            return InnerFolder(archive, name)
        for length in range(1, len(parts)):
            if (name := "/".join(parts[:length])) in archive.members:
                return _inside(archive.member(name), parts[length:])
    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
