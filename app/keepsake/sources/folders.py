"""Finds the files to import under a folder."""

import stat
from collections.abc import Iterator
from pathlib import Path

from keepsake.records import Problem
from keepsake.sources.file import UNSUPPORTED, LeftOut, problem

_VAULT_DATABASE = "keepsake.db"


def walk(path: Path) -> Iterator[Path | Problem]:
    """Yield the files under `path` in sorted order, or `path` itself if it is a file.

    Vaults are passed over, and so is anything hidden other than `path`.
    """
    pending = [path]
    entered: set[Path] = set()
    while pending:
        current = pending.pop()
        try:
            mode = current.stat().st_mode
            if stat.S_ISREG(mode):
                yield current
            elif not stat.S_ISDIR(mode):
                yield problem(current, LeftOut(UNSUPPORTED))
            elif (folder := current.resolve()) not in entered:
                # A link to a folder above would bring in files that were never chosen.
                if not entered:
                    entered.update(folder.parents)
                entered.add(folder)
                pending += reversed(_visible_entries(current))
        except OSError as error:
            yield problem(current, error)


def _visible_entries(folder: Path) -> list[Path]:
    names = sorted(entry.name for entry in folder.iterdir())
    if _VAULT_DATABASE in names:
        return []
    return [folder / name for name in names if not name.startswith(".")]
