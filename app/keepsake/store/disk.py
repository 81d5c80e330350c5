"""Changes to a folder that must outlast a power cut, in the order in which they were made."""

import os
from pathlib import Path


def replace(draft: Path, target: Path) -> None:
    """The draft's own bytes must be on the disk already."""
    draft.replace(target)
    sync(target.parent)


def sync(folder: Path) -> None:
    # Windows cannot open a folder.
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
