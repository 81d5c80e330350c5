"""The small models that weigh evidence, and how sure they must be."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from keepsake.chat import intent
from keepsake.chat.budget import candidates, signals
from keepsake.chat.budget.candidates import Candidate
from keepsake.errors import ModelError
from keepsake.jobs import Job
from keepsake.models import Models, Text
from keepsake.paths import ASSETS
from keepsake.recall.findings import Findings
from keepsake.recall.question import Question
from keepsake.records import Role
from keepsake.store.vectors import Floats

if TYPE_CHECKING:
    from keepsake.chat.budget.policy import Policy

WEIGHTS_FILE = ASSETS / "budget" / "policy.safetensors"
ROLES: tuple[Role, ...] = ("reranker", "reader", "checker")

# The policy's chance that the memories hold an answer. Below the first Keepsake declines, and
# below the second it says that it is not sure.
DOUBTFUL, UNCERTAIN, _SURE = 0.5, 0.7, 0.9
# Offline, every question would otherwise wait for the download to fail.
_RETRY_SECONDS = 60


class Verdict(NamedTuple):
    candidates: list[Candidate]
    # A row for each of them, and a column for each allowance.
    chances: Floats
    answerable: float


class Judge:
    def __init__(self, models: Models, weights: Path = WEIGHTS_FILE) -> None:
        self._models = models
        self._weights = weights
        self._retry_at = 0.0

    def can_read(self, question: str, job: Job) -> bool:
        """False if the models cannot be had, or cannot read it: they know English only."""
        models = self._models
        if not models.reranks or intent.is_foreign(question):
            return False
        if time.monotonic() < self._retry_at or not models.ready("reranker"):
            return False
        try:
            for role in ROLES:
                models.load(role, job)
        except ModelError as error:
            job.notice(f"{error} Answering without that model.")
            self._retry_at = time.monotonic() + _RETRY_SECONDS
            return False
        return True

    @property
    def finds_other_languages(self) -> bool:
        return not self._models.reranks

    def study(self, found: Findings, job: Job) -> list[Candidate]:
        return candidates.study(found, self._models.reader(job), self._models.reranker(job), job)

    def verdict(self, found: Findings, question: Question, job: Job) -> Verdict:
        studied, policy = self.study(found, job), self._policy()
        fitting = [one for one in studied if not signals.tells_of_a_third(one, question)]
        studied = fitting or studied
        chances, first_look = policy.judge(signals.table(found, studied))
        likeliest = studied[chances[:, 0].argmin()]
        checked = candidates.check(likeliest, question, self._models.checker(job), job)
        return Verdict(studied, chances, policy.reconsider(first_look, checked) * bool(fitting))

    def warm(self, job: Job) -> None:
        if self.can_read("", job):
            self._models.reader(job).read("warm", [Text("", "warm", ())], job)
            self._models.checker(job).weigh("warm", ["warm"], job)
            self._policy()

    def _policy(self) -> "Policy":
        from keepsake.chat.budget import policy

        return policy.load(self._weights)


def is_sure(answerable: float | None) -> bool:
    return answerable is not None and answerable >= _SURE
