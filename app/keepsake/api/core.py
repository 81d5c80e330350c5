"""What the API's groups share: the open database, its indexes and the models."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import get_args

from keepsake.api.fact_keeper import FactKeeper
from keepsake.errors import KeepsakeError, ModelError, Unwritable
from keepsake.ingest import restating
from keepsake.ingest.embedding import embed_missing
from keepsake.ingest.enrichment import Enricher
from keepsake.ingest.topics import organise
from keepsake.jobs import Job
from keepsake.models import Models
from keepsake.recall import occasions
from keepsake.recall.findings import Findings
from keepsake.recall.search import Query, Recall
from keepsake.records import Filter, Form, Hit, Memory, Occasion, Problem, Stage
from keepsake.store import (
    listing,
    media,
    memories,
    meta,
    people,
    vectors,
)
from keepsake.store.chroma import ChromaIndex
from keepsake.store.database import Database
from keepsake.store.media import Scope

EMBEDDER_SETTING = "embedder"

# A search embeds this many new passages itself. More are left to `index`, and found by their words.
_LARGEST_BACKLOG = 256
# Offline, every search would otherwise wait for the download to fail.
_RETRY_SECONDS = 60
# How soon the keeper notices an erasure, a crash, or that the index's holder has gone.
_KEEPER_SECONDS = 1


class Core:
    def __init__(self, database: Database, models: Models) -> None:
        self.database = database
        self.models = models
        self.chroma = ChromaIndex(database)
        self.recall = Recall(database, self.chroma)
        self.facts = FactKeeper(database, self.recall, models)
        self._keeper: threading.Thread | None = None
        self._keeping = Job()
        self._retry_models_at = 0.0
        self._default_embedder = models.embedder_name

    def embedder_name(self) -> str:
        """The vault's own embedder, which any process may change. The models follow it."""
        with self.database.read() as sql:
            name = meta.setting(sql, EMBEDDER_SETTING) or vectors.embedder(sql)
        self.models.use_embedder(name or self._default_embedder)
        return self.models.embedder_name

    def unindexed(self) -> int:
        name = self.embedder_name()
        with self.database.read() as sql:
            return vectors.count_missing(sql, name) + restating.remaining(sql)

    def index(self, job: Job) -> None:
        restating.finish(self.database, job)
        if self.unindexed():
            embed_missing(self.database, self.models.embedder(job), job)
        self.organise(job)
        self.update_chroma(job)
        job.raise_if_cancelled()

    @property
    def uses_chroma(self) -> bool:
        """A locked vault's index lives in memory, so only a program that stays has a use for it."""
        return bool(self._keeper) or not self.database.locked

    def update_chroma(self, job: Job, *, anew: bool = False) -> bool:
        update = self.chroma.rebuild if anew else self.chroma.catch_up
        is_updated = self.uses_chroma and update(job)
        if not self._keeper:
            self.chroma.close()
        return is_updated

    def enrich(self, scope: Scope, job: Job) -> list[Problem]:
        with self.database.read() as sql:
            if media.next_task(sql, scope) is None:
                return []
        enricher = Enricher(self.database, self.models, job)
        enricher.run(scope)
        # Not after a stop: it will go on shortly, and loading them takes long.
        self.models.unload(*get_args(Stage))
        return enricher.problems

    def organise(self, job: Job | None = None) -> None:
        """Files under a topic whatever has vectors and none."""
        organise(self.database, job or Job())

    def search(self, query: Query, job: Job, deep: bool) -> list[Hit]:
        return self.recall.search(self._equipped(query, job, deep))

    def findings(self, query: Query, job: Job, deep: bool) -> Findings:
        return self.recall.findings(self._equipped(query, job, deep))

    def _equipped(self, query: Query, job: Job, deep: bool) -> Query:
        """Loads the models that the depth calls for, and goes by words alone if it cannot."""
        name = self.embedder_name()
        with self.database.read() as sql:
            backlog = vectors.count_missing(sql, name, _LARGEST_BACKLOG + 1)
            has_vectors = vectors.exist(sql, name)
        if backlog > _LARGEST_BACKLOG:
            job.notice("Some memories are found by their words only, until they are indexed.")
        embeds_now = 0 < backlog <= _LARGEST_BACKLOG
        if (has_vectors or embeds_now) and time.monotonic() > self._retry_models_at:
            try:
                query = replace(query, embedder=(embedder := self.models.embedder(job)))
                if embeds_now:
                    with suppress(Unwritable):  # They are found by their words meanwhile.
                        embed_missing(self.database, embedder, job)
                        self.organise(job)
                if deep and self.models.reranks:
                    query = replace(query, reranker=self.models.reranker(job))
            except ModelError as error:
                job.notice(f"{error} Searching without that model.")
                self._retry_models_at = time.monotonic() + _RETRY_SECONDS
        return query

    def newest(self, where: Filter, count: int) -> list[Memory]:
        with self.database.read() as sql:
            numbers = listing.numbers(sql, where)[:count]
            found = memories.by_number(sql, numbers)
        return [found[number] for number in numbers]

    def holding(
        self, wanted: Sequence[Sequence[str]], where: Filter, most: int, oldest_first: bool = False
    ) -> tuple[int, list[Hit]]:
        with self.database.read() as sql:
            return listing.holding(sql, wanted, where, most, oldest_first)

    def turns_around(self, memory_id: str, reach: int) -> list[Memory]:
        with self.database.read() as sql:
            return listing.turns_around(sql, memory_id, reach)

    def occasion_of(self, memory_id: str) -> Occasion | None:
        with self.database.read() as sql:
            found = occasions.around(sql, memories.number_of(sql, memory_id))
            if found is None:
                return None
            ids = listing.in_order(sql, [*found.present, *found.speaking])
        return Occasion(found.place, found.period.first, found.period.last, tuple(ids))

    def form(self) -> Form:
        with self.database.read() as sql:
            return meta.form(sql)

    def is_mine(self, memory: Memory) -> bool:
        with self.database.read() as sql:
            return people.recogniser(sql)(memory.author, memory.address)

    def by_id(self, ids: list[str]) -> dict[str, Memory]:
        with self.database.read() as sql:
            return memories.by_id(sql, ids)

    def keep_index(self) -> None:
        def keep() -> None:
            while not self._keeping.cancelled:
                with suppress(KeepsakeError):  # Exact search serves, and the next write reports it.
                    if not self.chroma.is_serving():
                        self.chroma.catch_up(self._keeping)
                self._keeping.wait(_KEEPER_SECONDS)

        if not self._keeper:
            self._keeper = threading.Thread(target=keep, name="index", daemon=True)
            self._keeper.start()

    def close(self) -> None:
        self._keeping.cancel()
        if self._keeper:
            self._keeper.join()
        self.chroma.close()
        self.database.close()
