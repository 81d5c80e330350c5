"""A benchmark's data: folders that each hold one person's memories and questions about them."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from keepsake.paths import ASSETS

OWN_DATA = Path(__file__).parent / "data"


@dataclass(frozen=True)
class Labelled:
    question: str
    answer: str | None
    evidence: frozenset[str]
    type: str

    def recall(self, found: Iterable[str | None]) -> float:
        return len(self.evidence.intersection(found)) / len(self.evidence)


@dataclass(frozen=True)
class Life:
    name: str
    # Lives from one source are reported together: "locomo-26" belongs to "locomo".
    family: str
    memories: Path
    questions: list[Labelled]

    @property
    def answerable(self) -> list[Labelled]:
        return [question for question in self.questions if question.evidence]


def find(folders: Sequence[Path]) -> list[Life]:
    """Every life at or under the folders."""
    files = sorted(file for folder in folders for file in folder.rglob("questions.jsonl"))
    return [_load(file.parent) for file in files]


def read_lines(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def _load(folder: Path) -> Life:
    is_own = OWN_DATA.resolve() in folder.resolve().parents
    is_sample_life = is_own and folder.name == "sample-life"
    return Life(
        folder.name,
        "mixed" if is_own else folder.name.split("-")[0],
        (ASSETS / "sample_life" if is_sample_life else folder) / "memories.jsonl",
        [
            Labelled(
                row["question"],
                None if row.get("answer") is None else str(row["answer"]),
                frozenset(row.get("evidence") or ()),
                row.get("type", ""),
            )
            for row in read_lines(folder / "questions.jsonl")
        ],
    )
