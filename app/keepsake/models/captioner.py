"""Saying what a picture shows."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from keepsake.jobs import Job
from keepsake.models.catalog import Model

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True, slots=True)
class Caption:
    text: str
    tags: tuple[str, ...] = ()


class Captioner:
    def __init__(self, model: Model, folder: Path) -> None:
        self._model = model

    def describe(self, image: "Image", job: Job | None = None) -> Caption:
        raise NotImplementedError
