"""A small model that marks the words in a text that answer a question, or finds that none do."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from keepsake.jobs import Job
from keepsake.models.catalog import Model
from keepsake.models.network import Network

if TYPE_CHECKING:
    from tokenizers import Encoding

_LONGEST_INPUT, _LONGEST_ANSWER = 320, 20
# On a CPU, larger batches only add padding.
_BATCH = 4


class Text(NamedTuple):
    # It is read too, but cannot be the answer.
    lead: str
    body: str
    # Where the body's words begin of which an answer must hold at least one.
    telling: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Reading:
    # The likeliest answer is `body[start:end]`.
    start: int = 0
    end: int = 0
    # Its log odds against there being no answer.
    margin: float = -20.0
    # Its chance among all the answers that the text could give.
    sureness: float = 0.0


class Reader:
    def __init__(self, model: Model, folder: Path) -> None:
        self._network = Network(model, folder, "AutoModelForQuestionAnswering")
        tokenizer = self._network.tokenizer
        tokenizer.encode_special_tokens = True
        tokenizer.enable_truncation(_LONGEST_INPUT)
        tokenizer.enable_padding(pad_id=self._network.module.config.pad_token_id)

    def read(self, question: str, texts: Sequence[Text], job: Job) -> list[Reading]:
        network, readings = self._network, [Reading()] * len(texts)
        wholes = [text.lead + text.body for text in texts]
        order = sorted(range(len(texts)), key=lambda index: len(wholes[index]))
        for first in range(0, len(order), _BATCH):
            chosen = order[first : first + _BATCH]
            with network.running(job):
                rows = network.tokenizer.encode_batch([(question, wholes[n]) for n in chosen])
                found = network.module(
                    network.batch_of([row.ids for row in rows])[0],
                    network.batch_of([row.attention_mask for row in rows])[0],
                )
            starts, ends = (x.float().cpu().numpy() for x in (found.start_logits, found.end_logits))
            for index, row, start, end in zip(chosen, rows, starts, ends, strict=True):
                readings[index] = _best(texts[index], row, start[:, None] + end)
        return readings


def _best(text: Text, row: "Encoding", scores: NDArray[np.float32]) -> Reading:
    """`scores` is by first and last token. The opening token stands for "no answer"."""
    offsets = np.array(row.offsets) - len(text.lead)
    inside = np.array([part == 1 for part in row.sequence_ids]) & (offsets[:, 0] >= 0)
    is_telling = inside & np.isin(offsets[:, 0], text.telling)
    so_far = is_telling.cumsum()
    spans = (inside[:, None] & inside) & (so_far > (so_far - is_telling)[:, None])
    spans = np.tril(np.triu(spans), _LONGEST_ANSWER)
    if not spans.any():
        return Reading()
    first, last = np.argwhere(spans)[scores[spans].argmax()]
    best = scores[first, last]
    sureness = 1 / np.exp(scores[spans] - best).sum()
    return Reading(
        int(offsets[first, 0]), int(offsets[last, 1]), float(best - scores[0, 0]), float(sureness)
    )
