"""Keepsake, whole and with parts taken away. All but `Upkept` search one vault."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.bare import Row
from benchmarks.measuring import Search
from benchmarks.vaults import import_whole, source_ids, write_lines
from keepsake import Vault
from keepsake.models import Models
from keepsake.recall import ranking
from keepsake.recall.ranking import Ranker
from keepsake.recall.routing import Router
from keepsake.recall.search import Query, Recall
from keepsake.store import memories, passages, vectors
from keepsake.store.database import Sql
from keepsake.store.vectors import ExactIndex, Floats, Ids

WHOLE, UPKEPT = "keepsake", "upkeep"
# Neuromem's dimensions, each with the variants that differ from the whole in it.
ABLATIONS = {
    "Data structure": ("words", "vectors", "topics"),
    "Normalisation": ("no-mentioned-dates",),
    "Consolidation": (UPKEPT,),
    "Query formulation": ("no-names-or-dates",),
    "Context integration": ("no-context", "deep"),
}
VARIANTS = (WHOLE, *(name for names in ABLATIONS.values() for name in names))

# The signals that a variant goes without, by part of their names.
BLANKED = {
    "no-mentioned-dates": ("mentions_period",),
    "no-names-or-dates": ("period", "named", "names_"),
    "no-context": ("before", "after", "previous", "next", "nearby", "sitting"),
}


@dataclass(frozen=True, slots=True)
class Blanking(Ranker):
    """The same weights, not fitted again, with some of the signals held at zero."""

    blanked: Collection[str]

    @classmethod
    def of(cls, ranker: Ranker, parts: Collection[str]) -> "Blanking":
        blanked = {name for name in ranker.signals if any(part in name for part in parts)}
        return cls(**asdict(ranker), blanked=blanked)

    def score(self, columns: Mapping[str, Floats]) -> Floats:
        zeros = {name: np.zeros_like(columns[name]) for name in self.blanked}
        return Ranker.score(self, {**columns, **zeros})


class Keepsake:
    name = WHOLE

    def __init__(self, folder: Path, models: Models, now: datetime, wanted: Iterable[str]) -> None:
        self._inbox = folder / "arrivals.jsonl"
        self._now = now
        self._vault = Vault(folder / "vault", models=models)
        # As in the window. Otherwise each insert would start Chroma and stop it again.
        self._vault.keep_index()
        self._core = self._vault._core
        self._exact, self._router = ExactIndex(), Router()
        searches: dict[str, Search] = {
            WHOLE: self._search,
            "deep": partial(self._search, deep=True),
            "words": partial(self._search, words=True),
            "vectors": self._by_vectors,
            "topics": self._by_topics,
            **{name: self._without(parts) for name, parts in BLANKED.items()},
        }
        self.systems = {name: searches[name] for name in wanted if name != UPKEPT}

    def insert(self, rows: Sequence[Row]) -> None:
        write_lines(self._inbox, rows)
        import_whole(self._vault, self._inbox)

    def close(self) -> None:
        self._vault.close()

    def _search(self, question: str, k: int, **depth: Any) -> list[str | None]:
        return source_ids(self._vault.search(question, k, now=self._now, **depth))

    def _without(self, parts: Collection[str]) -> Search:
        rankers = {depth: Blanking.of(whole, parts) for depth, whole in ranking.shipped().items()}
        recall = Recall(self._core.database, self._core.chroma, rankers)

        def search(question: str, k: int) -> list[str | None]:
            embedder = self._vault.models.embedder()
            query = Query(question, k, today=self._now.date(), embedder=embedder)
            return source_ids(recall.search(query))

        return search

    def _by_vectors(self, question: str, k: int) -> list[str | None]:
        vector = self._vault.models.embedder().embed_query(question)
        with self._core.database.read() as sql:
            everything = np.ones(memories.last_id(sql, "passages") + 1, np.bool_)
            return _owners(sql, self._exact.nearest(sql, vector, len(everything), everything), k)

    def _by_topics(self, question: str, k: int) -> list[str | None]:
        """H-MEM alone: down the topics, then by vectors within all the traces that were reached."""
        vector = self._vault.models.embedder().embed_query(question)
        with self._core.database.read() as sql:
            reached = self._router.route(sql, vector, memories.last_id(sql, "memories")).numbers
            rows = sql.execute(
                "SELECT id FROM passages WHERE memory IN (SELECT value FROM json_each(?))",
                [json.dumps(reached.tolist())],
            )
            ids, stored = vectors.of(sql, np.array([passage for (passage,) in rows]))
            return _owners(sql, ids[vectors.best(stored @ vector, len(ids))], k) if len(ids) else []


class Upkept(Keepsake):
    """With the jobs that bear on search run after each insert. Facts and summaries do not."""

    name = UPKEPT

    def __init__(self, folder: Path, models: Models, now: datetime) -> None:
        super().__init__(folder / UPKEPT, models, now, ())
        self.systems = {UPKEPT: self._search}

    def insert(self, rows: Sequence[Row]) -> None:
        super().insert(rows)
        self._vault.upkeep.run(["triage", "decay"], now=self._now)


def _owners(sql: Sql, ranked: Ids, k: int) -> list[str | None]:
    """The first distinct memories that these passages belong to."""
    spans = passages.spans(sql, ranked.tolist())
    numbers = list(dict.fromkeys(spans[passage][0] for passage in ranked.tolist()))[:k]
    found = memories.by_number(sql, numbers)
    return [found[number].source_id for number in numbers]
