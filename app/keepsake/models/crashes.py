"""A native crash in loading a model must not come back at every start.

While a process loads, it keeps a folder with a marker for each model and a file for `faulthandler`.
Only a crash writes to that file. Quitting or being killed leaves it empty, and counts for nothing.
"""

import faulthandler
import hashlib
import os
import secrets
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from keepsake.errors import ModelError
from keepsake.jobs import Job
from keepsake.models.waiting import holding

_TRACE = "trace"
# The second try is on the CPU. It also clears a model that merely loaded beside the culprit.
_TRIES = 2


@dataclass(frozen=True, slots=True)
class Crash:
    title: str
    is_refused: bool


@dataclass
class _Try:
    is_wary: bool
    avoided_gpu: bool = False


_current: ContextVar[_Try] = ContextVar("try")
# Suspects load one at a time, so that the next crash is put down to the right one.
_alone = threading.Lock()


def may_use_gpu() -> bool:
    """For a loader that has found one."""
    attempt = _current.get(_Try(is_wary=False))
    attempt.avoided_gpu = attempt.is_wary
    return not attempt.is_wary


class Crashes:
    def __init__(self, models_folder: Path) -> None:
        self._folder = models_folder / "loading"

    @contextmanager
    def guarding(self, name: str, title: str, job: Job) -> Iterator[None]:
        """Raises `ModelError` in place of running what has crashed at every try."""
        count = max(map(_tries, self._markers(name)), default=0)
        if count >= _TRIES:
            raise ModelError(
                f"{title} is not loaded, because loading it crashed Keepsake twice. To try again, "
                "run `keepsake doctor`, or choose it again if it is the chat model."
            )
        attempt = _Try(is_wary=bool(count))
        with ExitStack() as stack:
            if attempt.is_wary:
                stack.enter_context(holding(_alone, job))
            # Models on a read-only disk must still load.
            with suppress(OSError):
                self._sweep()
                watched = stack.enter_context(_watch.watching(self._folder))
                marker = watched / f"{_key(name)}.{secrets.token_hex(4)}.{count + 1}"
                stack.callback(marker.unlink, missing_ok=True)
                marker.write_text(title, "utf-8", "replace")
            stack.callback(_current.reset, _current.set(attempt))
            yield
        if attempt.avoided_gpu:
            job.notice(
                f"{title} runs without the GPU, because loading it crashed Keepsake. "
                "`keepsake doctor` lets it try the GPU again."
            )
        elif attempt.is_wary:
            self.pardon(name)

    def all(self) -> list[Crash]:
        tries = {}
        for marker in sorted(self._markers(), key=_tries):
            with suppress(OSError):
                tries[marker.read_text("utf-8", "replace")] = _tries(marker)
        return [Crash(title, count >= _TRIES) for title, count in tries.items()]

    def pardon(self, name: str | None = None) -> None:
        """One model, or all."""
        with suppress(OSError):
            for marker in self._markers(name):
                marker.unlink(missing_ok=True)
            self._sweep()

    def _markers(self, name: str | None = None) -> list[Path]:
        found = self._folder.glob(f"*/{_key(name) if name else '*'}.*.[0-9]")
        with suppress(OSError):
            return [marker for marker in found if _has_crashed(marker.parent)]
        return []

    def _sweep(self) -> None:
        import psutil

        for folder in self._folder.glob("*-*"):
            pid = folder.name.partition("-")[0]
            is_evidence = _has_crashed(folder) and any(folder.glob("*.*"))
            if pid.isdecimal() and not is_evidence and not psutil.pid_exists(int(pid)):
                shutil.rmtree(folder, ignore_errors=True)


class _Watch:
    """A process has one fault handler, which the loads of all its threads share."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._loads = 0

    @contextmanager
    def watching(self, parent: Path) -> Iterator[Path]:
        with self._lock:
            if not self._loads:
                self._begin(parent)
            self._loads += 1
        try:
            yield self._folder
        finally:
            with self._lock:
                self._loads -= 1
                if not self._loads:
                    self._undo.close()

    def _begin(self, parent: Path) -> None:
        with ExitStack() as undo:
            self._folder = parent / f"{os.getpid()}-{secrets.token_hex(4)}"
            self._folder.mkdir(parents=True)
            undo.callback(shutil.rmtree, self._folder, ignore_errors=True)
            trace = undo.enter_context((self._folder / _TRACE).open("wb"))
            if faulthandler.is_enabled() and sys.__stderr__:
                undo.callback(faulthandler.enable, sys.__stderr__)
            else:
                undo.callback(faulthandler.disable)
            faulthandler.enable(trace)
            self._undo = undo.pop_all()


_watch = _Watch()


def _has_crashed(folder: Path) -> bool:
    with suppress(OSError):
        return (folder / _TRACE).stat().st_size > 0
    return False


def _tries(marker: Path) -> int:
    return int(marker.suffix[1:])


def _key(name: str) -> str:
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:16]
