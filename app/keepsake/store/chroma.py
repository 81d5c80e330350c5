"""The Chroma index: run in a child by whichever process holds its lock, and fed from SQLite."""

import json
import shutil
import threading
import zlib
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib.metadata import version
from time import monotonic
from typing import Literal

import numpy as np
from filelock import FileLock

from keepsake.jobs import Job
from keepsake.store import meta, vectors
from keepsake.store.chroma_child import Child, Crashed
from keepsake.store.database import Database, Sql
from keepsake.store.folder import INDEX
from keepsake.store.vectors import Floats, Ids

Condition = Literal["sound", "elsewhere", "absent", "damaged"]

_BATCH = 1000
# This many newer vectors are simply scored along with what Chroma finds.
_LARGEST_LAG = 500
# Before it is trusted, so many of its newest vectors, and of the rest, are compared with SQLite's.
_COMPARED = 32
# Seconds until the next try, after each crash in a row. As long a calm as the last ends the row.
_PAUSES = (0, 5, 30, 120, 600, 3600)


@dataclass
class _State:
    """What the index holds. On disk only while nobody runs it, so a crash means a rebuild."""

    chroma: str
    lineage: str
    position: int = 0
    count: int = 0
    # Of its files. Given damaged ones, Chroma may crash, hang or answer wrongly without a sign.
    checksum: int = 0


class ChromaIndex:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._folder = database.folder / INDEX
        self._epoch_file = self._folder / "epoch"
        self._state_file = self._folder / "state.json"
        self._ownership = FileLock(database.folder / "index.lock", mode=0o600, thread_local=False)
        self._lock = threading.Lock()
        self._child: Child | None = None
        self._state = _State("", "")
        self._crashes = 0
        self._retry_at = 0.0

    def catch_up(self, job: Job) -> bool:
        """Starts Chroma if need be and gives it the new vectors. False if it cannot be had."""
        with self._lock:
            while monotonic() >= self._retry_at and not job.cancelled and self._own():
                try:
                    self._feed(job)
                    return True
                except (Crashed, OSError):
                    self._give_up()
                if self._crashes > 1:
                    job.notice("The vector index could not be started. Search works without it.")
            return False

    def nearest(self, sql: Sql, query: Floats, count: int) -> Ids | None:
        """Passages that include the nearest, or None while Chroma is absent, busy or behind."""
        if not self._lock.acquire(blocking=False):
            return None
        try:
            if not self._child or self._is_behind(sql):
                return None
            newer = [ids for _, ids, _ in vectors.after(sql, self._state.position)]
            return np.concatenate([self._child.call(Job(), "nearest", query, count), *newer])
        except Crashed:
            self._give_up()
            return None
        finally:
            self._lock.release()

    @property
    def running(self) -> bool:
        child = self._child
        return child is not None and child.is_alive

    def is_serving(self) -> bool:
        """False whenever `catch_up` has work to do."""
        if not self.running or self._has_lost_files():
            return False
        with self._database.read() as sql:
            return not self._is_behind(sql)

    def condition(self) -> Condition:
        """Changes nothing."""
        with self._lock:
            if self._child:
                with suppress(Crashed):
                    return "sound" if self._agrees(self._child, Job()) else "damaged"
                return "damaged"
            try:
                with self._ownership.acquire(blocking=False):
                    if not self._state_file.exists():
                        return "absent"
                    return "sound" if self._saved_state() else "damaged"
            except TimeoutError:
                return "elsewhere"
            except OSError:
                return "absent"

    def rebuild(self, job: Job) -> bool:
        with self._lock:
            self._crashes, self._retry_at = 0, 0.0
            if self._own():
                self._discard()
        return self.catch_up(job)

    def discard_if_stale(self) -> bool:
        """Chroma keeps deleted vectors, so an erasure takes its files. Whether they are gone.

        Whoever is running it removes them within a second or so.
        """
        if self._has_stale_files() and self._lock.acquire(blocking=False):
            try:
                with suppress(OSError), self._ownership.acquire(blocking=False):
                    if self._has_stale_files():
                        self._discard()
            finally:
                self._lock.release()
        return not self._has_stale_files()

    def close(self) -> None:
        with self._lock:
            if self._child and not self._database.locked:
                with suppress(Crashed, OSError):
                    self._child.call(Job(), "close")
                    self._end_child()
                    self._state.checksum = self._checksum()
                    self._state_file.touch(mode=0o600)
                    self._state_file.write_text(json.dumps(asdict(self._state)))
            self._end_child()
            self._ownership.release()

    def _own(self) -> bool:
        """Not while another process does, or where nothing can be written."""
        if not self._ownership.is_locked:
            with suppress(OSError):
                self._ownership.acquire(blocking=False)
        return self._ownership.is_locked

    def _give_up(self) -> None:
        """Leaves nothing for an erasure to wait for, and lets another process try."""
        self._discard()
        self._ownership.release()
        if monotonic() > self._retry_at + _PAUSES[-1]:
            self._crashes = 0
        self._retry_at = monotonic() + _PAUSES[min(self._crashes, len(_PAUSES) - 1)]
        self._crashes += 1

    def _is_behind(self, sql: Sql) -> bool:
        lag = vectors.last(sql) - self._state.position
        return self._state.lineage != _lineage(sql) or lag > _LARGEST_LAG

    def _has_lost_files(self) -> bool:
        return not (self._database.locked or self._epoch_file.exists())

    def _has_stale_files(self) -> bool:
        with self._database.read() as sql:
            epoch = meta.epoch(sql)
        try:
            return self._epoch_file.read_bytes() != epoch.encode()
        except OSError:
            return self._folder.exists()

    def _end_child(self) -> None:
        child, self._child = self._child, None
        if child:
            child.end()

    def _discard(self) -> None:
        self._end_child()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _feed(self, job: Job) -> None:
        first = self._state.position
        while True:
            # In one snapshot, so that no erased vector is added after its files were looked for.
            with self._database.read() as sql:
                lineage, epoch, last = _lineage(sql), meta.epoch(sql), vectors.last(sql)
                batch = next(vectors.after(sql, self._state.position, _BATCH), None)
            if self._child and (self._state.lineage != lineage or self._has_lost_files()):
                self._discard()
            if not self._child:
                self._start(lineage, epoch, job)
                first = self._state.position
                continue
            if batch is None or job.cancelled:
                break
            job.report("Building the vector index", self._state.position - first, last - first)
            self._child.call(job, "add", *batch[1:])
            self._state.position = batch[0]
        self._state.count = self._child.call(job, "count")

    def _start(self, lineage: str, epoch: str, job: Job) -> None:
        if saved := self._saved_state():
            self._state_file.unlink()
        else:
            self._discard()
        self._state = saved or _State(version("chromadb"), lineage)
        # Chroma cannot encrypt, so a locked vault's index stays in memory.
        folder = None if self._database.locked else self._folder
        if folder and not saved:
            folder.mkdir(mode=0o700, exist_ok=True)
            self._epoch_file.touch(mode=0o600)
            self._epoch_file.write_text(epoch)
        self._child = Child(folder)
        if not self._agrees(self._child, job):
            raise Crashed

    def _agrees(self, child: Child, job: Job) -> bool:
        """A copy of the vault that has gone its own way has other vectors under the same ids."""
        position = self._state.position
        spread = np.linspace(0, position, _COMPARED, dtype=int).tolist()
        with self._database.read() as sql:
            rows = sql.execute(
                "SELECT passage FROM vectors WHERE id IN (SELECT value FROM json_each(?))",
                [json.dumps([*spread, *range(position - _COMPARED, position)])],
            )
            sample = vectors.of(sql, np.array([passage for (passage,) in rows], np.int64))
        if child.call(job, "count") != self._state.count:
            return False
        return not len(sample[0]) or bool(child.call(job, "holds", *sample))

    def _saved_state(self) -> _State | None:
        """If the files are as they were left, and belong to the vault as it is."""
        with self._database.read() as sql:
            expected, last = (version("chromadb"), _lineage(sql)), vectors.last(sql)
        with suppress(OSError, ValueError, TypeError):
            saved = _State(**json.loads(self._state_file.read_text()))
            is_ours = (saved.chroma, saved.lineage) == expected and saved.position <= last
            if is_ours and not self._database.locked and saved.checksum == self._checksum():
                return saved
        return None

    def _checksum(self) -> int:
        checksum = 0
        for path in sorted(self._folder.rglob("*")):
            if path.is_file() and path != self._state_file:
                with path.open("rb") as file:
                    while block := file.read(1 << 20):
                        checksum = zlib.crc32(block, checksum)
        return checksum


def _lineage(sql: Sql) -> str:
    """The vault, its embedder and its epoch. An index cannot catch up across a change in any."""
    return f"{meta.Hasher(sql)(INDEX).hex()} {vectors.embedder(sql)} {meta.epoch(sql)}"
