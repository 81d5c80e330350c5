"""The lives in vaults, each searched by rankers that have not seen it."""

import pickle
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import cast

from benchmarks import fit_ranking, remembering
from benchmarks.lives import Life
from benchmarks.remembering import Results
from keepsake import Job, Vault
from keepsake.chat.answering import Answerer
from keepsake.chat.budget.judge import Judge
from keepsake.models import ChatModel, Checker, Embedder, Models, Reader, Reranker
from keepsake.recall.ranking import Depth, Ranker
from keepsake.recall.search import Recall

OWN_LIVES = Path(__file__).parent / "data"
# The invented lives' questions are asked as of this day. The others do not depend on it.
NOW = datetime(2026, 12, 31)


class Bench:
    """All that is slow to make is kept in `folder`."""

    def __init__(
        self, found: Sequence[Life], folder: Path, models: Models, stage: str = "tuned"
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.lives, self.folder, self.models = found, folder, models
        self._stage = stage
        if not (file := folder / "rankers.pickle").exists():
            subjects = list(fit_ranking.subjects_of(found, folder, retyped=False))
            held_out = fit_ranking.cross_fitted(subjects)
            file.write_bytes(
                pickle.dumps({s.life.name: (s.fold, held_out[s.fold]) for s in subjects})
            )
        self._rankers: dict[str, tuple[int, dict[Depth, Ranker]]] = pickle.loads(file.read_bytes())

    def fold(self, life: Life) -> int:
        return self._rankers[life.name][0]

    def policy_file(self, fold: int, stage: str) -> Path:
        """Where `benchmarks.answers.fit` leaves the policy that has seen nothing of that fold."""
        return self.folder / f"{stage}-{fold}.safetensors"

    def open(self, life: Life) -> Vault:
        vault = Vault(self.folder / life.name, models=self.models)
        vault._core.recall = Recall(
            vault._database, vault._core.chroma, self._rankers[life.name][1]
        )
        judge = Judge(self.models, self.policy_file(self.fold(life), self._stage))
        vault._answerer = Answerer(vault._core, vault._core.facts, self.models, judge)
        return vault


class Remembering(Models):
    """Its models work nothing out twice. Not for timing."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        folder.mkdir(parents=True, exist_ok=True)
        self.results = Results(folder / "results.pickle")
        self._plain = cast(Models, super())

    def embedder(self, job: Job | None = None) -> Embedder:
        return remembering.embedder(self._plain, self.results)

    def reranker(self, job: Job | None = None) -> Reranker:
        return remembering.reranker(self._plain, self.results)

    def reader(self, job: Job | None = None) -> Reader:
        return remembering.reader(self._plain, self.results)

    def checker(self, job: Job | None = None) -> Checker:
        return remembering.checker(self._plain, self.results)

    def chat(self, job: Job | None = None) -> ChatModel:
        return remembering.chat(self._plain, self.results)
