"""A private folder in which something is put together, so that it appears whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from keepsake.errors import KeepsakeError
from keepsake.store import disk

PREFIX = ".keepsake-draft-"
_IN_USE = "in-use.lock"


@contextmanager
def inside(parent: Path) -> Iterator[Path]:
    """On the target's own disk, so that the text goes to no other."""
    remove_abandoned(parent)
    folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=parent))
    try:
        with FileLock(folder / _IN_USE, mode=0o600):
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def of(target: Path) -> Iterator[Path]:
    """An empty private file, which takes the target's place if all goes well."""
    with inside(target.parent) as folder:
        (draft := folder / "draft").touch(mode=0o600)
        yield draft
        with draft.open("r+b") as stream:
            os.fsync(stream.fileno())
        disk.replace(draft, target)


@contextmanager
def explaining_errors(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise KeepsakeError(f"{target} cannot be written: {error.strerror}.") from error


def outside_vault(name: str | Path, vault: Path) -> Path:
    target = Path(name).expanduser().resolve()
    # Some file systems ignore case.
    if Path(str(target).casefold()).is_relative_to(str(vault).casefold()):
        raise KeepsakeError(f"{target} is in the vault's own folder. Choose another place.")
    return target


def unused(path: Path) -> Path:
    """That name, or else the same with a number."""
    candidate, number = path, 1
    while candidate.exists():
        number += 1
        candidate = path.with_stem(f"{path.stem}-{number}")
    return candidate


def remove_abandoned(parent: Path) -> None:
    """What a crash left. The lock of one in use times out, which is an `OSError`."""
    for folder in parent.glob(f"{PREFIX}*"):
        with suppress(OSError):
            # This makes the lock, if the crash came before it was made or after it was removed.
            with FileLock(folder / _IN_USE, mode=0o600, blocking=False):
                pass
            shutil.rmtree(folder)
