"""The Chroma index: run in a child by whichever process holds its lock, and fed from SQLite."""

import json
import os
import pickle
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from keepsake.jobs import Job
from keepsake.store import meta, vectors
from keepsake.store.database import Database, Sql
from keepsake.store.folder import INDEX
from keepsake.store.vectors import Floats, Ids

_BATCH = 1000
# This many newer vectors are simply scored along with what Chroma finds.
_LARGEST_LAG = 500


class _Crashed(Exception):
    pass


@dataclass
class _State:
    """What the index holds. On disk only while nobody runs it, so a crash means a rebuild."""

    chroma: str
    lineage: str
    position: int = 0
    count: int = 0


class ChromaIndex:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._folder = database.folder / INDEX
        self._epoch_file = self._folder / "epoch"
        self._state_file = self._folder / "state.json"
        self._ownership = FileLock(database.folder / "index.lock", mode=0o600, thread_local=False)
        self._lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        self._state = _State("", "")

    def catch_up(self, job: Job) -> bool:
        """Starts Chroma if need be and gives it the new vectors. False if it cannot be had."""
        with self._lock:
            try:
                if not self._ownership.is_locked:
                    self._ownership.acquire(blocking=False)
            except Timeout:
                return False
            # A crash leaves no state behind, so the second try builds from nothing.
            for _ in range(2):
                with suppress(_Crashed):
                    self._feed(job)
                    return True
            job.notice("The vector index could not be started. Search works without it.")
            return False

    def nearest(self, sql: Sql, query: Floats, count: int) -> Ids | None:
        """Passages that include the nearest, or None while Chroma is absent, busy or behind."""
        if not self._lock.acquire(blocking=False):
            return None
        try:
            if not self._child or self._state.lineage != _lineage(sql):
                return None
            if vectors.last(sql) - self._state.position > _LARGEST_LAG:
                return None
            newer = [ids for _, ids, _ in vectors.after(sql, self._state.position)]
            return np.concatenate([self._call("nearest", query, count), *newer])
        except _Crashed:
            return None
        finally:
            self._lock.release()

    @property
    def running(self) -> bool:
        return self._child is not None

    def is_outdated(self) -> bool:
        """Whether it runs on vectors that have been erased or replaced."""
        with self._database.read() as sql:
            return self._ownership.is_locked and self._state.lineage != _lineage(sql)

    def discard_if_stale(self) -> bool:
        """Chroma keeps deleted vectors, so an erasure takes its files. Whether they are gone.

        Whoever is running it removes them within a second or so.
        """
        if self._has_stale_files() and self._lock.acquire(blocking=False):
            try:
                with suppress(Timeout), self._ownership.acquire(blocking=False):
                    if self._has_stale_files():
                        self._discard()
            finally:
                self._lock.release()
        return not self._has_stale_files()

    def close(self) -> None:
        with self._lock:
            if self._child and self._stop() and not self._database.locked:
                self._state_file.touch(mode=0o600)
                self._state_file.write_text(json.dumps(asdict(self._state)))
            self._ownership.release()

    def _has_stale_files(self) -> bool:
        with self._database.read() as sql:
            epoch = meta.epoch(sql)
        try:
            return self._epoch_file.read_bytes() != epoch.encode()
        except OSError:
            return self._folder.exists()

    def _discard(self) -> None:
        if self._child:
            self._child.kill()
            self._stop()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _feed(self, job: Job) -> None:
        first = self._state.position
        while True:
            # In one snapshot, so that no erased vector is added after its files were looked for.
            with self._database.read() as sql:
                lineage, epoch, last = _lineage(sql), meta.epoch(sql), vectors.last(sql)
                batch = next(vectors.after(sql, self._state.position, _BATCH), None)
            if self._child and self._state.lineage != lineage:
                self._discard()
            if not self._child:
                self._start(lineage, epoch, last)
                first = self._state.position
                continue
            if batch is None or job.cancelled:
                break
            job.report("Building the vector index", self._state.position - first, last - first)
            self._call("add", *batch[1:])
            self._state.position = batch[0]
        self._state.count = self._call("count")

    def _start(self, lineage: str, epoch: str, last: int) -> None:
        fresh = _State(version("chromadb"), lineage)
        self._state = self._take_saved_state(fresh, last) or fresh
        command = [sys.executable, "-P", "-m", "keepsake.store.chroma_server"]
        if self._state is fresh:
            self._discard()
        # Chroma cannot encrypt, so a locked vault's index stays in memory.
        if not self._database.locked:
            self._folder.mkdir(mode=0o700, exist_ok=True)
            self._epoch_file.touch(mode=0o600)
            self._epoch_file.write_text(epoch)
            command.append(str(self._folder))
        self._child = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # Chroma reads its settings from the environment, a remote server's address included.
            env={k: v for k, v in os.environ.items() if not k.upper().startswith("CHROMA_")},
            # Ctrl+C is for the parent, which then closes the index properly.
            start_new_session=True,
        )
        if self._call("count") != self._state.count:
            self._stop()
            raise _Crashed

    def _take_saved_state(self, fresh: _State, last: int) -> _State | None:
        try:
            saved = _State(**json.loads(self._state_file.read_text()))
            self._state_file.unlink()
        except (OSError, ValueError, TypeError):
            return None
        same_makers = (saved.chroma, saved.lineage) == (fresh.chroma, fresh.lineage)
        return saved if same_makers and saved.position <= last else None

    def _call(self, method: str, *arguments: Any) -> Any:
        child = self._child
        assert child and child.stdin and child.stdout  # noqa: PT018
        try:
            pickle.dump((method, arguments), child.stdin)
            child.stdin.flush()
            return pickle.load(child.stdout)
        except BaseException as error:
            # After an interrupt too, the pipes are out of step.
            child.kill()
            self._stop()
            if isinstance(error, OSError | EOFError | pickle.UnpicklingError):
                raise _Crashed from error
            raise

    def _stop(self) -> bool:
        """Whether the child ended cleanly."""
        child, self._child = self._child, None
        assert child
        with suppress(OSError):
            child.communicate()
        return child.wait() == 0


def _lineage(sql: Sql) -> str:
    return f"{vectors.embedder(sql)} {meta.epoch(sql)}"
