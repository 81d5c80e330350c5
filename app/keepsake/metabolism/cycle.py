"""What the jobs of one run share."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from keepsake.jobs import Job
from keepsake.models import ChatModel, Checker
from keepsake.recall.search import Recall
from keepsake.recall.timeframe import EPOCH
from keepsake.store.database import Database


@dataclass(frozen=True, slots=True)
class Cycle:
    database: Database
    recall: Recall
    run: int
    now: datetime
    job: Job
    # Each loads its model when that is first needed. None if there is none to be had.
    model: Callable[[], ChatModel | None]
    checker: Callable[[], Checker | None]

    @property
    def day(self) -> int:
        return (self.now.date() - EPOCH).days
