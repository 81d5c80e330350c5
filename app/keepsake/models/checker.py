"""A small inference model, which tells whether one sentence follows from another."""

import math
from collections.abc import Sequence
from pathlib import Path

from keepsake.jobs import Job
from keepsake.models.catalog import Model
from keepsake.models.network import Network

_BATCH, _LONGEST_INPUT = 16, 256


class Checker:
    def __init__(self, model: Model, folder: Path) -> None:
        self._network = Network(model, folder, "AutoModelForSequenceClassification")
        tokenizer = self._network.tokenizer
        tokenizer.encode_special_tokens = True
        tokenizer.enable_truncation(_LONGEST_INPUT)
        tokenizer.enable_padding()

    def supports(self, text: str, claims: Sequence[str], job: Job) -> list[float]:
        """For each claim, the chance that the text entails it."""
        odds = (map(math.exp, pair) for pair in self.weigh(text, claims, job))
        return [entails / (entails + contradicts + 1) for entails, contradicts in odds]

    def weigh(self, text: str, claims: Sequence[str], job: Job) -> list[tuple[float, float]]:
        """The log odds that the text entails each, and that it contradicts it, against neither."""
        network, odds = self._network, []
        labels = network.module.config.label2id
        for start in range(0, len(claims), _BATCH):
            with network.running(job):
                pairs = [(text, claim) for claim in claims[start : start + _BATCH]]
                rows = network.tokenizer.encode_batch(pairs)
                logits = network.module(
                    network.batch_of([row.ids for row in rows])[0],
                    network.batch_of([row.attention_mask for row in rows])[0],
                ).logits.float()
                logits = logits - logits[:, [labels["neutral"]]]
                odds += logits[:, [labels["entailment"], labels["contradiction"]]].tolist()
        return [(entails, contradicts) for entails, contradicts in odds]
