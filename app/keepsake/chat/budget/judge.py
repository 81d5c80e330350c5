"""The small models that weigh evidence, and how sure they must be."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

from keepsake.errors import ModelError
from keepsake.jobs import Job
from keepsake.models import Models, Reader, Reranker, Text
from keepsake.paths import ASSETS
from keepsake.recall import english

if TYPE_CHECKING:
    from keepsake.chat.budget.policy import Policy

WEIGHTS_FILE = ASSETS / "budget" / "policy.safetensors"

# The policy's chance that the memories hold an answer. Below the first, Keepsake declines.
DOUBTFUL, _SURE = 0.35, 0.9
# Offline, every question would otherwise wait for the download to fail.
_RETRY_SECONDS = 60


class Judge:
    def __init__(self, models: Models, weights: Path = WEIGHTS_FILE) -> None:
        self._models = models
        self._weights = weights
        self._retry_at = 0.0

    def tools(self, question: str, job: Job) -> tuple[Reader, Reranker] | None:
        """None if they cannot be had, or cannot read the question: both know English only."""
        models = self._models
        if not models.reranks or english.is_english(question) is False:
            return None
        if time.monotonic() < self._retry_at or not models.ready("reranker"):
            return None
        try:
            return models.reader(job), models.reranker(job)
        except ModelError as error:
            job.notice(f"{error} Answering without that model.")
            self._retry_at = time.monotonic() + _RETRY_SECONDS
            return None

    def policy(self) -> "Policy":
        from keepsake.chat.budget import policy

        return policy.load(self._weights)

    def warm(self, job: Job) -> None:
        if tools := self.tools("", job):
            tools[0].read("warm", [Text("", "warm", ())], job)
            self.policy()


def is_sure(answerable: float | None) -> bool:
    return answerable is not None and answerable >= _SURE
