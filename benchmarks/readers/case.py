"""One reader's race against the library that it is built on."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Case:
    # Writes a file or folder of about that many records into the folder, and returns its path.
    write: Callable[[Path, int], Path]
    # The usual number of records: a second or two of work.
    records: int
    # What the bare library does, in a few words for the table.
    baseline: str
    bare: Callable[[Path], object]
