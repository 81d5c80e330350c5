"""Calling the process that runs Chroma, which may crash or hang at any point."""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from keepsake.jobs import Job

_COMMAND = (sys.executable, "-P", "-m", "keepsake.store.chroma_server")
# After so long it counts as hung. Somebody is waiting for a query, or for a job that they stopped.
_QUERY_SECONDS, _WORK_SECONDS, _CANCELLED_SECONDS = 5.0, 120.0, 10.0
_TICK_SECONDS = 0.1


class Crashed(Exception):
    """It died, hung, or held something other than it should."""


class Child:
    def __init__(self, folder: Path | None) -> None:
        """With no folder, the index is held in memory."""
        self.process = subprocess.Popen(
            [*_COMMAND, *([folder] if folder else [])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # Chroma reads its settings from the environment, a remote server's address included.
            env={k: v for k, v in os.environ.items() if not k.upper().startswith("CHROMA_")},
            # Ctrl+C is for the parent, which then closes the index properly.
            start_new_session=True,
        )

    @property
    def is_alive(self) -> bool:
        return self.process.poll() is None

    def call(self, job: Job, method: str, *arguments: Any) -> Any:
        requests, replies = self.process.stdin, self.process.stdout
        assert requests and replies  # noqa: PT018
        if not self.is_alive:
            raise Crashed
        answered = threading.Event()
        seconds = _QUERY_SECONDS if method == "nearest" else _WORK_SECONDS
        threading.Thread(target=self._watch, args=(answered, seconds, job), daemon=True).start()
        try:
            pickle.dump((method, arguments), requests)
            requests.flush()
            return pickle.load(replies)
        except BaseException as error:
            # After an interrupt too, the pipes are out of step.
            self.end()
            if isinstance(error, OSError | EOFError | pickle.UnpicklingError):
                raise Crashed from error
            raise
        finally:
            answered.set()

    def end(self) -> None:
        self.process.kill()
        # Closes the pipes, one of which may hold a request that can no longer be sent.
        with suppress(OSError), self.process:
            pass
        self.process.wait()

    def _watch(self, answered: threading.Event, seconds: float, job: Job) -> None:
        # Ticks are counted, since a clock would also count the time that a laptop sleeps.
        while not answered.wait(_TICK_SECONDS):
            seconds = min(seconds, _CANCELLED_SECONDS if job.cancelled else seconds) - _TICK_SECONDS
            if seconds <= 0:
                self.process.kill()
                return
