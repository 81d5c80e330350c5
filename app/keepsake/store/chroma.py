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
from keepsake.store import vectors
from keepsake.store.database import Database, Sql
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
    embedder: str | None
    position: int = 0
    count: int = 0


class ChromaIndex:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._folder = database.folder / "index"
        self._state_file = self._folder / "state.json"
        self._ownership = FileLock(database.folder / "index.lock", mode=0o600, thread_local=False)
        self._lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        self._state = _State("", None)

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
            if not self._child or self._state.embedder != vectors.embedder(sql):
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

    def close(self) -> None:
        with self._lock:
            if self._child and self._stop() and not self._database.locked:
                self._state_file.touch(mode=0o600)
                self._state_file.write_text(json.dumps(asdict(self._state)))
            self._ownership.release()

    def _feed(self, job: Job) -> None:
        with self._database.read() as sql:
            embedder, last = vectors.embedder(sql), vectors.last(sql)
        if self._child and self._state.embedder != embedder:
            self._stop()
        if not self._child:
            self._start(embedder, last)
        first = self._state.position
        while not job.cancelled:
            with self._database.read() as sql:
                batch = next(vectors.after(sql, self._state.position, _BATCH), None)
            if batch is None:
                break
            job.report("Building the vector index", self._state.position - first, last - first)
            self._call("add", *batch[1:])
            self._state.position = batch[0]
        self._state.count = self._call("count")

    def _start(self, embedder: str | None, last: int) -> None:
        fresh = _State(version("chromadb"), embedder)
        self._state = self._take_saved_state(fresh, last) or fresh
        command = [sys.executable, "-P", "-m", "keepsake.store.chroma_server"]
        if self._state is fresh:
            shutil.rmtree(self._folder, ignore_errors=True)
        # Chroma cannot encrypt, so a locked vault's index stays in memory.
        if not self._database.locked:
            self._folder.mkdir(mode=0o700, exist_ok=True)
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
        same_makers = (saved.chroma, saved.embedder) == (fresh.chroma, fresh.embedder)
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
