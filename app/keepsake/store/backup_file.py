"""A backup's file: the database itself, and after its last page a small zip that describes it.

SQLite ignores what follows its pages, and a zip is read from its end. So a backup is checked and
read where it lies, and needs no room for a second copy, nor leaves one behind.
"""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import sqlcipher3

from keepsake.errors import KeepsakeError
from keepsake.jobs import Job
from keepsake.store import keys

SUFFIX = ".keepsake"
LAYOUT = 1
KEY_FILES = (keys.RECOVERY_FILE, keys.KEY_FILE)

_MANIFEST = "keepsake-backup.json"
_LARGEST_MEMBER = 1 << 20
_CHUNK_BYTES = 1 << 22
_STEPS_BETWEEN_LOOKS = 100_000


@dataclass(frozen=True, slots=True)
class Manifest:
    """It is not encrypted, so it tells nothing that the file's own size and date do not."""

    layout: int
    format: int
    time: datetime
    locked: bool
    # Of the database.
    size: int
    sha256: str
    # By name. Each is encrypted with the passphrase or the recovery key.
    key_files: Mapping[str, bytes]


def key_files_in(vault: Path) -> dict[str, bytes]:
    return {name: (vault / name).read_bytes() for name in KEY_FILES if (vault / name).exists()}


def write(
    source: sqlcipher3.Connection,
    draft: Path,
    locked: bool,
    key_files: Mapping[str, bytes],
    job: Job,
) -> None:
    """Copies one moment's rows under the same key, and no byte of those that were deleted."""
    time = datetime.now().astimezone().replace(microsecond=0)
    with cancellable(source, job):
        source.execute("VACUUM INTO ?", [str(draft)])
    size = draft.stat().st_size
    described = {
        "layout": LAYOUT,
        "format": source.execute("PRAGMA user_version").fetchone()[0],
        "time": time.isoformat(),
        "locked": locked,
        "size": size,
        "sha256": digest(draft, size, job),
    }
    # Not zipfile's own appending, which would take a stored attachment for the archive.
    with zipfile.ZipFile(trailer := io.BytesIO(), "w") as archive:
        for name, content in {_MANIFEST: json.dumps(described).encode(), **key_files}.items():
            archive.writestr(name, content)
    with draft.open("ab") as stream:
        stream.write(trailer.getvalue())


def manifest(file: Path) -> Manifest | None:
    """None if it is no backup, or has lost its end."""
    with file.open("rb") as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                members = {
                    name: archive.open(name).read(_LARGEST_MEMBER)
                    for name in archive.namelist()
                    if name in (_MANIFEST, *KEY_FILES)
                }
            said = json.loads(members.pop(_MANIFEST))
            return Manifest(
                int(said["layout"]),
                int(said["format"]),
                datetime.fromisoformat(said["time"]),
                bool(said["locked"]),
                int(said["size"]),
                str(said["sha256"]),
                members,
            )
        except Exception:  # zipfile meets damage with errors of many kinds.
            return None


def digest(file: Path, size: int, job: Job) -> str:
    hasher = hashlib.sha256()
    with file.open("rb") as stream:
        while chunk := stream.read(max(0, min(_CHUNK_BYTES, size - stream.tell()))):
            job.raise_if_cancelled()
            hasher.update(chunk)
    return hasher.hexdigest()


def checked_manifest(file: Path, newest_format: int, job: Job) -> Manifest:
    """All that can be checked without the key."""
    try:
        found = manifest(file)
        if found is None:
            raise KeepsakeError(f"{file} is not a Keepsake backup, or it is cut short or damaged.")
        if found.layout > LAYOUT or found.format > newest_format:
            raise KeepsakeError(f"{file} was made by a newer Keepsake. Update Keepsake to read it.")
        if digest(file, found.size, job) != found.sha256:
            raise KeepsakeError(f"{file} is damaged: its content has changed since it was made.")
    except OSError as error:
        raise KeepsakeError(f"{file} cannot be read: {error.strerror}.") from error
    return found


@contextmanager
def cancellable(connection: sqlcipher3.Connection, job: Job) -> Iterator[None]:
    """Lets the job stop a long statement."""
    connection.set_progress_handler(lambda: job.cancelled, _STEPS_BETWEEN_LOOKS)
    try:
        yield
    except sqlcipher3.OperationalError:
        job.raise_if_cancelled()
        raise
    finally:
        connection.set_progress_handler(None, 0)
