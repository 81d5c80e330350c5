"""The fitted ranking models: small networks from a candidate's signals to its score."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from keepsake.paths import ASSETS
from keepsake.store.vectors import Floats

# By words alone; with vectors; a second look with the reranker.
Depth = Literal["words", "meaning", "review"]

WEIGHTS_FILE = ASSETS / "ranking" / "weights.json"


@dataclass(frozen=True, slots=True)
class Ranker:
    """A weighted sum of the signals, plus one hidden layer for how they bear on each other."""

    signals: Sequence[str]
    direct: Floats
    hidden: Floats
    bias: Floats
    output: Floats

    def score(self, columns: Mapping[str, Floats]) -> Floats:
        table = np.stack([columns[name] for name in self.signals], axis=1)
        interplay = np.maximum(table @ self.hidden + self.bias, 0) @ self.output
        return np.asarray(table @ self.direct + interplay)


@cache
def shipped() -> dict[Depth, Ranker]:
    return {
        depth: Ranker(
            model.pop("signals"),
            **{name: np.array(values, np.float32) for name, values in model.items()},
        )
        for depth, model in json.loads(WEIGHTS_FILE.read_text()).items()
    }
