"""Facts, and what upkeep does to them and to memories."""

from dataclasses import asdict, dataclass
from datetime import date, datetime, time
from typing import Any, Literal, get_args

from keepsake.days import describe_span

FactStatus = Literal["current", "superseded", "minority", "archived"]
Verdict = Literal["confirmed", "rejected"]
UpkeepJob = Literal["triage", "consolidate", "decay", "audit", "contextualize"]
UPKEEP_JOBS: tuple[UpkeepJob, ...] = get_args(UpkeepJob)


@dataclass(frozen=True, slots=True)
class Quote:
    """A memory's own words, by its id."""

    memory: str
    text: str
    time: datetime | None


@dataclass(frozen=True, slots=True)
class Fact:
    id: int
    # "me", or somebody's name.
    subject: str
    attribute: str
    value: str
    valid_from: date | None
    # The first day on which it no longer held.
    valid_to: date | None
    status: FactStatus
    # Oldest first.
    sources: tuple[Quote, ...]
    # Why it has that status.
    reason: str = ""
    verdict: Verdict | None = None

    @property
    def span(self) -> str:
        return describe_span(self.valid_from, self.valid_to)

    def held_within(self, first: date, last: date) -> bool:
        """A past value of unknown beginning cannot be placed in time."""
        if self.status == "current":
            return (self.valid_from or date.min) <= last
        if self.status != "superseded" or not self.valid_from or not self.valid_to:
            return False
        return self.valid_from <= last and self.valid_to > max(first, self.valid_from)

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {
            "valid_from": self.valid_from and self.valid_from.isoformat(),
            "valid_to": self.valid_to and self.valid_to.isoformat(),
            "sources": [quote.memory for quote in self.sources],
            "quotes": [quote.text for quote in self.sources],
        }


@dataclass(frozen=True, slots=True)
class Conflict:
    standing: Fact
    rival: Fact


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    time: datetime
    # "you", "schedule", or "chat" for something said there that took effect at once.
    started_by: str
    # The jobs that got to their end.
    finished: tuple[UpkeepJob, ...]
    changes: dict[UpkeepJob, int]
    can_undo: bool


@dataclass(frozen=True, slots=True)
class Change:
    """One thing that upkeep did, to a memory or to a fact."""

    id: int
    run: int
    time: datetime
    job: UpkeepJob
    action: str
    before: str | None
    after: str | None
    reason: str
    undone: bool
    memory: str | None
    fact: int | None
    # The fact's subject and attribute, or the memory's title or opening.
    about: str


@dataclass(frozen=True, slots=True)
class Schedule:
    enabled: bool = True
    at: time = time(3)
    # What is not done by then waits for the next run.
    minutes: float = 30
