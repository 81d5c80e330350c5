"""What an import reports."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from keepsake.records.memories import Stage

DateOrder = Literal["day-first", "month-first"]
# Why an import skips a record.
ERASED = "You erased this memory."


@dataclass(frozen=True, slots=True)
class Problem:
    """A record or file that was not imported, and why."""

    file: str
    cause: str
    # "line 12" or "mail 3"; None when the whole file is meant.
    where: str | None = None
    # Left out on purpose (spam, an empty note), rather than failed.
    skipped: bool = False
    # Its dates could be day first or month first, and the person can say which.
    needs_date_order: bool = False

    def __str__(self) -> str:
        return f"{self.file}{f', {self.where}' if self.where else ''}: {self.cause}"


@dataclass(frozen=True, slots=True)
class ImportReport:
    added: int = 0
    # Known records whose text had changed in the source.
    updated: int = 0
    unchanged: int = 0
    skipped: tuple[Problem, ...] = ()
    errors: tuple[Problem, ...] = ()
    cancelled: bool = False

    @property
    def erased(self) -> int:
        """How many of the skipped records the person had erased."""
        return sum(problem.cause == ERASED for problem in self.skipped)

    def as_json(self) -> dict[str, Any]:
        return {
            "added": self.added,
            "updated": self.updated,
            "unchanged": self.unchanged,
            "skipped": len(self.skipped),
            "errors": [
                {"file": error.file, "where": error.where, "cause": error.cause}
                for error in self.errors
            ],
        }


@dataclass(frozen=True, slots=True)
class Source:
    """A file or folder that the person imported."""

    path: str
    imported: datetime
    # False while it is being read, and after a cancel or a crash: import it again to resume.
    finished: bool
    is_folder: bool
    files: int
    memories: int
    errors: int
    skipped: int
    watched: bool = False
    # It is gone, or on a drive that is unplugged. Its memories stay.
    missing: bool = False


@dataclass(frozen=True, slots=True)
class Backlog:
    """The pictures and recordings that a model has yet to take in."""

    waiting: dict[Stage, int]
    # Besides those: memories whose original cannot be found just now.
    away: int
    seconds_left: float
    paused: bool
