"""`vault.enrichment`: the queue of OCR, speech and captions."""

from collections.abc import Iterable, Sequence
from typing import get_args

from keepsake.api.core import Core
from keepsake.errors import KeepsakeError
from keepsake.ingest import enrichment, writing
from keepsake.jobs import Job
from keepsake.records import Backlog, Problem, Stage
from keepsake.store import media, memories, meta
from keepsake.store.media import Scope

_PAUSED = "enrichment.paused"
_EVERYTHING = Scope(get_args(Stage))


class Enrichment:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._database = core.database

    def backlog(self) -> Backlog:
        with self._database.read() as sql:
            waiting = media.waiting(sql, _EVERYTHING)
            return Backlog(
                waiting,
                away=media.count_away(sql),
                seconds_left=enrichment.seconds_left(sql, waiting),
                paused=meta.setting(sql, _PAUSED, False),
            )

    def waiting_for(self, memory_id: str) -> list[Stage]:
        with self._database.read() as sql:
            return media.stages_of(sql, memories.number_of(sql, memory_id))

    def run(self, job: Job | None = None, stages: Sequence[Stage] | None = None) -> list[Problem]:
        """Works through the queue, newest first, paused or not. Returns the files that failed."""
        return self._core.enrich(Scope(stages) if stages else _EVERYTHING, job or Job())

    def pause(self, paused: bool = True) -> None:
        """For the window, which otherwise runs the queue by itself."""
        with self._database.write() as sql:
            meta.set_setting(sql, _PAUSED, paused)

    def look_again(self) -> None:
        """For the originals that were missing."""
        with self._database.write() as sql:
            media.note_back(sql, _EVERYTHING)

    def redo(self, ids: str | Iterable[str]) -> None:
        """Queues the memories again. What the person has edited will stay as it is."""
        with self._database.write() as sql:
            for memory_id in writing.one_or_many(ids):
                if not media.queue(sql, memories.number_of(sql, memory_id)):
                    raise KeepsakeError(
                        f"The memory {memory_id!r} has no pictures or sound to go back to."
                    )
