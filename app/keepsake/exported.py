"""A memory with all that belongs to it, as one line of an export holds it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from keepsake.records import Memory, Record, Stage, Verdict

# The first key of each line, and the newest layout of a line.
MARKER, LAYOUT = "keepsake", 1
# Worked out from the text, unless a source, a model or the person gave them.
DERIVABLE = ("entities", "summary", "description")


@dataclass(frozen=True, slots=True)
class KeptMedia:
    fingerprint: str | None
    stages: tuple[Stage, ...]
    waiting: tuple[Stage, ...]
    thumbnail: bytes | None
    # An attachment. It is empty if it was not worth keeping.
    content: bytes | None


@dataclass(frozen=True, slots=True)
class Use:
    memory: str
    cited: bool
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Exchange:
    """A turn of a chat. It goes with the last of the memories that it needs."""

    conversation: str
    title: str
    message: str
    time: datetime
    reply: str
    abstained: bool
    stopped: bool
    erased: bool
    feedback: Literal[-1, 0, 1]
    uses: tuple[Use, ...]
    # An export from a vault of format 1 lacks these.
    general: bool = False
    model: str | None = None
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Claim:
    subject: str
    attribute: str
    value: str
    quote: str
    given: Literal["begins", "ends"] | None
    reworded: bool


@dataclass(frozen=True, slots=True)
class Judgement:
    """The person's say on a fact. It goes with the last memory that the fact rests on."""

    subject: str
    attribute: str
    value: str
    quote: str
    verdict: Verdict
    confirmed_at: float | None


@dataclass(frozen=True, slots=True)
class Exported:
    # As it is stored, without what is worked out on reading.
    memory: Memory
    created: datetime
    noise: str | None = None
    media: KeptMedia | None = None
    claims: tuple[Claim, ...] = ()
    verdicts: tuple[Judgement, ...] = ()
    turns: tuple[Exchange, ...] = ()
    # The person's own names, on the first line only.
    me: tuple[str, ...] = ()


@dataclass(slots=True)
class ExportedRecord(Record):
    """What the reader makes of such a line. Whatever does not know of it sees a plain record."""

    exported: Exported | None = None
    # The file that the line is in, which for an attachment is not the one being imported.
    within: str = ""
