"""Waiting for a lock in a way that the person can cancel."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from keepsake.jobs import Job


@contextmanager
def holding(lock: threading.Lock, job: Job) -> Iterator[None]:
    while not lock.acquire(timeout=0.05):
        job.raise_if_cancelled()
    try:
        yield
    finally:
        lock.release()
