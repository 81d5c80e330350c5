"""The models, the state of things, and work under way."""

from dataclasses import dataclass
from typing import Literal

Unit = Literal["items", "bytes"]
FindingState = Literal["ok", "repaired", "warning", "failed"]
Role = Literal["chat", "embedder", "reranker", "reader", "checker", "captions", "speech"]


@dataclass(frozen=True, slots=True)
class ModelInfo:
    role: Role
    # A hub name or a path: what `vault.models.choose` takes.
    name: str
    title: str
    # 0 if unknown, or if it is the person's own file.
    download_bytes: int
    # On disk and usable with no network.
    ready: bool
    selected: bool
    multilingual: bool = False


@dataclass(frozen=True, slots=True)
class Finding:
    """What the doctor found on one topic. Both texts are written for the person."""

    topic: str
    # A warning is something to know or do; a failure is something that is still wrong.
    state: FindingState
    detail: str


@dataclass(frozen=True, slots=True)
class Progress:
    step: str
    done: int = 0
    # 0 when the amount of work is not known.
    total: int = 0
    unit: Unit = "items"
    seconds_left: float | None = None
