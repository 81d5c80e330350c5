"""Running steps in a forked child, which starts at once since the parent has imported it all."""

import os
import select
import signal
import time
import traceback
from collections.abc import Sequence
from dataclasses import dataclass

from benchmarks.faults.scenarios import Step
from benchmarks.faults.sites import Site


@dataclass(frozen=True)
class Ending:
    acknowledged: int
    was_killed: bool
    seconds: float


def run(site: Site, steps: Sequence[Step], kill_after: float | None = None) -> Ending:
    receiving, sending = os.pipe()
    # Nothing is written to this one. It closes when the child ends.
    ended, alive = os.pipe()
    started = time.monotonic()
    if not (child := os.fork()):
        _work(site, steps, sending)
    os.close(sending)
    os.close(alive)
    if not select.select([ended], [], [], kill_after)[0]:
        os.kill(child, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    seconds = time.monotonic() - started
    os.close(ended)
    with os.fdopen(receiving, "rb") as acknowledgements:
        acknowledged = len(acknowledgements.read())
    if status not in (0, -signal.SIGKILL):
        raise RuntimeError(f"Step {acknowledged + 1} failed by itself, with status {status}.")
    return Ending(acknowledged, bool(status), seconds)


def _work(site: Site, steps: Sequence[Step], acknowledgements: int) -> None:
    try:
        for step in steps:
            step(site)
            os.write(acknowledgements, b".")
        site.close()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)
