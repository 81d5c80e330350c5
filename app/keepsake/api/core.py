"""What the API's groups share: the open database, its indexes and the models."""

import threading
from contextlib import suppress
from dataclasses import replace

from keepsake.errors import KeepsakeError
from keepsake.ingest.embedding import embed_missing
from keepsake.jobs import Job
from keepsake.models import Models
from keepsake.recall.search import Query, Recall
from keepsake.records import Hit, Memory
from keepsake.store import listing, people, vectors
from keepsake.store.chroma import ChromaIndex
from keepsake.store.database import Database

# A search embeds this many new passages itself. More are left to `index`, and found by their words.
_EMBEDDED_BEFORE_SEARCH = 64


class Core:
    def __init__(self, database: Database, models: Models) -> None:
        self.database = database
        self.models = models
        self.chroma = ChromaIndex(database)
        self.recall = Recall(database, self.chroma)
        self._keeper: threading.Thread | None = None
        self._keeping = Job()

    def unindexed(self) -> int:
        with self.database.read() as sql:
            return vectors.count_missing(sql, self.models.embedder_name)

    def index(self, job: Job) -> None:
        if self.unindexed():
            embed_missing(self.database, self.models.embedder(job), job)
        # A locked vault's index lives in memory, so only a program that stays has a use for it.
        if self._keeper or not self.database.locked:
            self.chroma.catch_up(job)
        if not self._keeper:
            self.chroma.close()
        job.raise_if_cancelled()

    def search(self, query: Query, job: Job, deep: bool) -> list[Hit]:
        """With the models that the depth calls for, loading them first."""
        with self.database.read() as sql:
            if not listing.any_memories(sql):
                return []
        embedder = self.models.embedder(job)
        if 0 < self.unindexed() <= _EMBEDDED_BEFORE_SEARCH:
            embed_missing(self.database, embedder, Job())
        reranker = self.models.reranker(job) if deep else None
        return self.recall.search(replace(query, embedder=embedder, reranker=reranker))

    def is_mine(self, memory: Memory) -> bool:
        with self.database.read() as sql:
            return people.recogniser(sql)(memory.author, memory.address)

    def keep_index(self) -> None:
        def catch_up() -> None:
            with suppress(KeepsakeError):  # Exact search serves, and the next write reports it.
                self.chroma.catch_up(self._keeping)

        if not self._keeper:
            self._keeper = threading.Thread(target=catch_up, name="index", daemon=True)
            self._keeper.start()

    def close(self) -> None:
        self._keeping.cancel()
        if self._keeper:
            self._keeper.join()
        self.chroma.close()
        self.database.close()
