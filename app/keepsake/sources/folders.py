"""Finds the files to import under a folder, and inside the archives there."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from keepsake.records import Problem
from keepsake.sources.archives import Allowance, unpacked, unpacked_members
from keepsake.sources.file import LeftOut, Stored, Unreadable, problem
from keepsake.sources.locating import InnerFolder, locate
from keepsake.sources.opening import list_afresh

_VAULT_DATABASE = "keepsake.db"
# These have no listing, so reaching one photo in them means unpacking all that comes before it.
_OTHER_ARCHIVE = re.compile(r"\.(?:tgz|tbz|tar(?:\.\w+)?|7z|rar)$", re.IGNORECASE)
_ONLY_ZIP = (
    "Keepsake opens only zip archives. Unpack this one and import its folder, "
    "or export again as .zip."
)


@dataclass(frozen=True, slots=True)
class Entry:
    """A file that was found, to be read later."""

    path: Path
    size: int
    # Changes when the content may have.
    stamp: str


def walk(path: Path) -> Iterator[Entry | Problem]:
    """Yield the files under `path` in sorted order, or `path` itself if it is a file.

    Zip archives count as folders. Vaults are passed over, and so is anything hidden other than
    `path`.
    """
    pending = [path]
    entered: set[Path] = set()
    while pending:
        current = pending.pop()
        try:
            if found := locate(current):
                yield from map(_entry, _files_in(found, named=current is path))
            elif (folder := current.resolve()) not in entered:
                # A link to a folder above would bring in files that were never chosen.
                if not entered:
                    entered.update(folder.parents)
                entered.add(folder)
                pending += reversed(_visible_entries(current))
        except (OSError, Unreadable) as error:
            yield problem(current, error)


def _entry(file: Stored | Problem) -> Entry | Problem:
    return Entry(file.path, file.size, file.stamp) if isinstance(file, Stored) else file


def _files_in(found: Stored | InnerFolder, *, named: bool) -> Iterable[Stored | Problem]:
    if isinstance(found, InnerFolder):
        archive, folder = found
        names = (name for name in archive.members if name.startswith(f"{folder}/"))
        return unpacked_members(archive, names, Allowance(archive.size))
    if _OTHER_ARCHIVE.search(found.path.name):
        meant = named or found.path.name.lower().startswith("takeout")
        raise Unreadable(_ONLY_ZIP) if meant else LeftOut(_ONLY_ZIP)
    return unpacked(found, Allowance(found.size))


def _visible_entries(folder: Path) -> list[Path]:
    names = list_afresh(folder)
    if _VAULT_DATABASE in names:
        return []
    return [folder / name for name in sorted(names) if not name.startswith(".")]
