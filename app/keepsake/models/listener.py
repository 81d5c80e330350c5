"""Writing down what is said in a recording."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from keepsake.jobs import Job
from keepsake.models.catalog import Model


@dataclass(frozen=True, slots=True)
class Segment:
    # In seconds from the start of the sound.
    start: float
    end: float
    text: str


class Listener:
    def __init__(self, model: Model, folder: Path) -> None:
        self._model = model

    def transcribe(
        self, sound: Iterable[NDArray[np.float32]], job: Job | None = None
    ) -> Iterator[Segment]:
        raise NotImplementedError
