"""Erasures, backups, exports and audits."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

SHORTEST_PASSPHRASE = 8


@dataclass(frozen=True, slots=True)
class Tally:
    """How much an erasure takes."""

    memories: int = 0
    # Stored questions that were answered from those memories, and replies that drew on them.
    questions: int = 0
    answers: int = 0
    facts: int = 0
    summaries: int = 0
    # Other places that hold the matching text, such as a memory's earlier versions.
    traces: int = 0

    def __str__(self) -> str:
        singular = {"memories": "memory", "summaries": "summary"}
        parts = [
            f"{count:,} {name if count != 1 else singular.get(name, name[:-1])}"
            for name, count in asdict(self).items()
            if count or name == "memories"
        ]
        return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))


@dataclass(frozen=True, slots=True)
class Erasure:
    """A preview. Nothing is erased until it is handed to `vault.erasures.erase`."""

    # Ids, oldest first.
    memories: tuple[str, ...]
    questions: tuple[str, ...]
    # These stay, although they hold the same words.
    similar: tuple[str, ...]
    tally: Tally
    matching: str | None = None
    inside_words: bool = False
    source: str | None = None

    def __bool__(self) -> bool:
        return bool(self.memories or self.tally.traces or self.source)

    def as_json(self) -> dict[str, Any]:
        ids = {"ids": [*self.memories, *self.questions], "similar": list(self.similar)}
        return {"erased": False} | asdict(self.tally) | ids


@dataclass(frozen=True, slots=True)
class Receipt:
    """Proof of an erasure. It holds none of the content, nor what it was chosen by."""

    # Its place in the history's chain.
    id: int
    time: datetime
    erased: Tally
    # False while some of the bytes may still lie in the vault's files.
    finished: bool

    @property
    def note(self) -> str:
        done = (
            "No byte of these is left in the vault."
            if self.finished
            else "It can no longer be found, but a full disk or another program kept its bytes "
            "from being overwritten. That is done when the vault is next opened."
        )
        return f"{done} Your original files, and backups and exports kept elsewhere, are untouched."

    def as_json(self) -> dict[str, Any]:
        receipt = {"erased": True, "receipt": self.id, "time": self.time.isoformat()}
        return receipt | asdict(self.erased) | {"finished": self.finished, "note": self.note}


@dataclass(frozen=True, slots=True)
class Backup:
    """A backup that was made or restored."""

    file: str
    # When it was made.
    time: datetime
    # The trash included. After a restore, these two describe the vault.
    memories: int
    locked: bool
    bytes: int
    # Memories that a restore left out, because the person has erased them since.
    erased: int = 0
    # Where a restore kept what the vault held before.
    snapshot: str | None = None

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"time": self.time.isoformat()}


@dataclass(frozen=True, slots=True)
class Export:
    # Or the folder, for Markdown in many files.
    file: str
    memories: int
    files: int
    bytes: int


@dataclass(frozen=True, slots=True)
class AuditSummary:
    """How much an exported audit holds, and how it was chosen."""

    file: str
    # The trashed ones included.
    memories: int
    trashed: int
    facts: int
    conflicts: int
    summaries: int
    answers: int
    changes: int
    erasures: int
    # Plain sentences.
    selection: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Verification:
    """Plain sentences on what held, what is wrong, and what could not be told."""

    checked: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        """What could not be checked is not vouched for."""
        return not self.problems and not self.unchecked
