"""Facts as chat and the API read them: never behind an edit, nor behind what was just said."""

from collections.abc import Callable
from datetime import datetime
from functools import cache
from typing import TypeVar

from keepsake.errors import ModelError
from keepsake.jobs import Job
from keepsake.knowledge import sentences, settling
from keepsake.metabolism import consolidate, triage
from keepsake.metabolism.cycle import Cycle
from keepsake.models import ChatModel, Checker, Models
from keepsake.recall.search import Recall
from keepsake.records import Fact, Role
from keepsake.store import claims, facts, memories, people, runs, tending
from keepsake.store.database import Database

T = TypeVar("T")

_MOST_UNREAD, _MOST_READ_FOR_A_QUESTION = 2000, 4


class FactKeeper:
    def __init__(self, database: Database, recall: Recall, models: Models) -> None:
        self._database = database
        self._recall = recall
        self._models = models

    def begin_cycle(self, now: datetime | None, job: Job, started_by: str) -> Cycle:
        def if_at_hand(role: Role, load: Callable[[Job], T], otherwise: str) -> T | None:
            # Only the person starts a download.
            if started_by == "schedule" and not self._models.ready(role):
                return None
            try:
                return load(job)
            except ModelError as error:
                job.notice(f"{error} {otherwise}")
                return None

        @cache
        def model() -> ChatModel | None:
            otherwise = "Facts and summaries wait until it can be loaded."
            return if_at_hand("chat", self._models.chat_for_upkeep, otherwise)

        @cache
        def checker() -> Checker | None:
            otherwise = "Without it, only facts in set phrases are found."
            return if_at_hand("checker", self._models.checker, otherwise)

        now = (now or datetime.now()).astimezone()
        with self._database.write() as sql:
            run = runs.begin(sql, now, started_by)
        return Cycle(self._database, self._recall, run, now, job, model, checker)

    def take_in(self, numbers: list[int], job: Job) -> bool:
        """Reads these memories for facts now, ahead of their turn. Returns whether it could."""
        cycle = self.begin_cycle(None, job, "chat")
        with self._database.write() as sql:
            runs.log(sql, cycle.run, "triage", triage.look_at(sql, numbers, cycle.now))
            tending.note_triaged(sql, numbers)
        try:
            return consolidate.take_in(cycle, numbers)
        except ModelError as error:
            # A server can fail at any call, and the reply that this follows is already stored.
            job.notice(f"{error} Facts wait for the next upkeep.")
            return False

    def settle(self) -> None:
        """Facts follow an edit or a trashing before they are next read."""
        with self._database.read() as sql:
            if not claims.any_unsettled(sql):
                return
        with self._database.write() as sql:
            settling.settle(sql)

    def known(self, subject: str | None = None, attribute: str | None = None) -> list[Fact]:
        self.settle()
        with self._database.read() as sql:
            return facts.every(sql, subject, attribute)

    def subjects(self) -> list[str]:
        with self._database.read() as sql:
            return facts.subjects(sql)

    def fresh(self, subject: str, attribute: str, job: Job) -> list[Fact]:
        """With whatever newer memories say, which upkeep has not come to. Empty if too many do."""
        if not (known := self.known(subject, attribute)):
            return []
        times = [
            q.time.timestamp() for f in known if f.status == "current" for q in f.sources if q.time
        ]
        with self._database.read() as sql:
            # A time with no offset is stored as if in UTC.
            since = max(times, default=0) - 86_400
            unread = tending.unread_since(sql, since, _MOST_UNREAD + 1)
            speakers = people.speakers(sql)
            telling = [
                number
                for number, memory in memories.by_number(sql, unread).items()
                if sentences.speaker(memory, speakers) == subject
                and any(
                    a.name == attribute for c in sentences.candidates(memory) for a in c.attributes
                )
            ]
        if len(unread) > _MOST_UNREAD or len(telling) > _MOST_READ_FOR_A_QUESTION:
            return []
        if telling and not self.take_in(telling, job):
            return []
        return self.known(subject, attribute)
