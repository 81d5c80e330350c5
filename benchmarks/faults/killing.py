"""Running steps in a forked child, which starts at once since the parent has imported it all."""

import os
import select
import signal
import sys
import time
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from benchmarks.faults.scenarios import Step
from benchmarks.faults.sites import Site

_DONE, _FILE_OPERATION = b".", b"f"
_AUDITED = {"open", "os.chmod", "os.mkdir", "os.remove", "os.rename", "os.rmdir"}


@dataclass(frozen=True)
class Ending:
    acknowledged: int
    was_killed: bool
    seconds: float
    file_operations: int


def run(
    site: Site, steps: Sequence[Step], after: float | None = None, before: int | None = None
) -> Ending:
    """Kills it `after` so many seconds, or just `before` the file operation with that number."""
    receiving, sending = os.pipe()
    # Nothing is written to this one. It closes when the child ends.
    ended, alive = os.pipe()
    started = time.monotonic()
    if not (child := os.fork()):
        _work(site, steps, sending, before)
    os.close(sending)
    os.close(alive)
    if not select.select([ended], [], [], after)[0]:
        os.kill(child, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    seconds = time.monotonic() - started
    os.close(ended)
    with os.fdopen(receiving, "rb") as pipe:
        said = pipe.read()
    acknowledged = said.count(_DONE)
    if status not in (0, -signal.SIGKILL):
        raise RuntimeError(f"Step {acknowledged + 1} failed by itself, with status {status}.")
    return Ending(acknowledged, bool(status), seconds, said.count(_FILE_OPERATION))


def _work(site: Site, steps: Sequence[Step], pipe: int, fatal: int | None) -> None:
    operations = count()

    def audit(event: str, _: object) -> None:
        if event in _AUDITED:
            if next(operations) == fatal:
                os.kill(os.getpid(), signal.SIGKILL)
            os.write(pipe, _FILE_OPERATION)

    sys.addaudithook(audit)
    try:
        for step in steps:
            step(site)
            os.write(pipe, _DONE)
        site.close()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)
