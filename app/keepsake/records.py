"""The plain, immutable values that every layer shares."""

from dataclasses import asdict, dataclass
from datetime import date, datetime, time
from typing import Any, Literal, get_args

from keepsake import moments
from keepsake.days import describe_span

Kind = Literal[
    "message", "email", "note", "document", "photo", "video", "audio", "event", "contact"
]
KINDS: tuple[Kind, ...] = get_args(Kind)
PICTURES: tuple[Kind, ...] = ("photo", "video")
RECORDINGS: tuple[Kind, ...] = ("video", "audio")
MEDIA: tuple[Kind, ...] = ("photo", "video", "audio")
Tier = Literal["buffer", "active", "cold"]
TIERS: tuple[Tier, ...] = get_args(Tier)
# Why upkeep has a memory ranked a little lower.
Mark = Literal["duplicate", "bulk", "chatter"]
FactStatus = Literal["current", "superseded", "minority", "archived"]
Verdict = Literal["confirmed", "rejected"]
UpkeepJob = Literal["triage", "consolidate", "decay", "audit", "contextualize"]
UPKEEP_JOBS: tuple[UpkeepJob, ...] = get_args(UpkeepJob)
# "file" is the file's modification time: a weak guess, which changes when the file is copied.
TimeOrigin = Literal["source", "name", "file", "person"]
Unit = Literal["items", "bytes"]
FindingState = Literal["ok", "repaired", "warning", "failed"]
Role = Literal["chat", "embedder", "reranker", "checker", "captions", "speech"]
# What a model has to look at or listen to, cheapest first.
Stage = Literal["ocr", "speech", "captions"]
# The parts of an import that can be put off.
STAGES = ("vectors", *get_args(Stage))
DateOrder = Literal["day-first", "month-first"]
Form = Literal["schema", "descriptive"]

ME = "me"
ASSISTANT = "assistant"
SHORTEST_PASSPHRASE = 8
# Why an import skips a record.
ERASED = "You erased this memory."


@dataclass(frozen=True, slots=True)
class Media:
    """The part of a record that is pictures or sound."""

    stages: tuple[Stage, ...]
    # An upright JPEG.
    thumbnail: bytes | None = None
    # For a file that cannot be opened again, such as an attachment: kept until the stages are done.
    content: bytes | None = None


@dataclass(slots=True)
class Record:
    """What a reader found in a file, before it is a memory. Not frozen, as that slows readers."""

    text: str
    kind: Kind = "note"
    source_id: str | None = None
    # The wall-clock time where it happened; aware only if the source gave an offset.
    time: datetime | None = None
    time_origin: TimeOrigin = "source"
    author: str | None = None
    address: str | None = None
    # Each as "Name <address>", or whichever half is known.
    recipients: tuple[str, ...] = ()
    thread: str | None = None
    title: str | None = None
    place: str | None = None
    entities: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    # Latitude and longitude, in degrees.
    position: tuple[float, float] | None = None
    ocr: str | None = None
    summary: str | None = None
    media: Media | None = None
    # Records that share it are one thing, told more or less fully: a photo with and without its
    # sidecar, or a message before and after its date is known.
    fingerprint: str | None = None
    # The record is its whole file, so new text at that path is a new version of it.
    whole_file: bool = False

    @property
    def body(self) -> str:
        return _body(self)

    @property
    def latitude(self) -> float | None:
        return self.position[0] if self.position else None

    @property
    def longitude(self) -> float | None:
        return self.position[1] if self.position else None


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
class Memory:
    id: str
    text: str
    kind: Kind
    source_id: str | None = None
    # The file it came from, or None if the person typed it.
    source: str | None = None
    time: datetime | None = None
    time_origin: TimeOrigin = "source"
    author: str | None = None
    address: str | None = None
    recipients: tuple[str, ...] = ()
    thread: str | None = None
    title: str | None = None
    place: str | None = None
    entities: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    ocr: str | None = None
    # For a picture, its caption.
    summary: str | None = None
    description: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    tier: Tier = "buffer"
    mark: Mark | None = None
    pinned: bool = False
    trashed: bool = False
    # The fields the person has changed; a later import leaves them alone.
    edited: tuple[str, ...] = ()

    @property
    def body(self) -> str:
        """All that it says: its text, a picture's caption, and what OCR read."""
        return _body(self)

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "source_id": self.source_id,
            "source": self.source,
            "kind": self.kind,
            "time": self.time.isoformat() if self.time else None,
            "author": self.author,
            "thread": self.thread,
            "title": self.title,
            "text": self.text,
            "place": self.place,
            "entities": list(self.entities),
            "tags": list(self.tags),
            "ocr": self.ocr,
            "summary": self.summary,
            "description": self.description,
            "latitude": self.latitude,
            "longitude": self.longitude,
            "tier": self.tier,
            "mark": self.mark,
            "pinned": self.pinned,
            "trashed": self.trashed,
        }


def _body(memory: Record | Memory) -> str:
    caption = memory.summary if memory.kind in PICTURES else None
    if not caption and not memory.ocr:
        return memory.text
    # A form feed ends a page, and no passage runs over one.
    joint = "\f" if memory.kind == "document" else "\n\n"
    return joint.join(filter(None, (memory.text, caption, memory.ocr)))


@dataclass(frozen=True, slots=True)
class Hit:
    """A memory, and the passage of it that matters: `memory.body[start:end]`."""

    memory: Memory
    start: int
    end: int
    score: float = 0.0
    # The question tells its occasion by this memory, as in "the trip with the lighthouse photo".
    is_clue: bool = False

    @property
    def passage(self) -> str:
        return self.memory.body[self.start : self.end]

    @property
    def second(self) -> int | None:
        """When the passage begins, in a recording."""
        memory = self.memory
        return moments.at(memory.body, self.start) if memory.kind in RECORDINGS else None

    @property
    def page(self) -> int | None:
        """Counted from 1, in a document of several pages."""
        body = self.memory.body
        scanned = len(body) - len(self.memory.ocr or "")
        first = scanned if self.memory.ocr and self.start >= scanned else 0
        return body.count("\f", first, self.start) + 1 if "\f" in body else None

    def as_json(self) -> dict[str, Any]:
        return self.memory.as_json() | {
            "passage": self.passage,
            "page": self.page,
            "second": self.second,
            "score": round(self.score, 4),
        }


@dataclass(frozen=True, slots=True)
class Filter:
    """Which memories to list or search. The default is all but the trash."""

    kinds: tuple[Kind, ...] = ()
    # An author's name, or "me" for any of the person's own names.
    person: str | None = None
    tag: str | None = None
    place: str | None = None
    # Both days are included.
    since: date | None = None
    until: date | None = None
    # A file, or a folder that holds it.
    source: str | None = None
    topic: int | None = None
    pinned: bool = False
    trashed: bool = False


EVERYTHING = Filter()


@dataclass(frozen=True, slots=True)
class Facets:
    """The values there are to filter by, each with its count, commonest first."""

    kinds: dict[Kind, int]
    people: dict[str, int]
    tags: dict[str, int]
    places: dict[str, int]


@dataclass(frozen=True, slots=True)
class Changes:
    """What a write did. Views refresh from it, and `vault.undo(changes)` takes it back."""

    description: str = ""
    memories: tuple[str, ...] = ()
    history: tuple[int, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.memories)


@dataclass(frozen=True, slots=True)
class Revision:
    """One change in a memory's history, with the changed fields before and after."""

    time: datetime
    actor: str
    action: str
    before: dict[str, Any]
    after: dict[str, Any]

    def as_json(self) -> dict[str, Any]:
        def plain(values: dict[str, Any]) -> dict[str, Any]:
            return {k: v.isoformat() if isinstance(v, datetime) else v for k, v in values.items()}

        return plain(asdict(self)) | {"before": plain(self.before), "after": plain(self.after)}


@dataclass(frozen=True, slots=True)
class Answer:
    question: str
    text: str
    # The memories did not hold the answer, and the text says so.
    abstained: bool = False
    citations: tuple[Hit, ...] = ()
    # The person pressed Stop; the text is what had been written by then.
    stopped: bool = False
    prompt_tokens: int = 0
    first_token_ms: float = 0.0
    ms: float = 0.0
    # The ids of the facts that it was given from.
    facts: tuple[int, ...] = ()
    # The person asked to forget something. Nothing happens to these unless they confirm.
    to_forget: tuple[Hit, ...] = ()

    def as_json(self) -> dict[str, Any]:
        return {
            "question": self.question,
            "answer": self.text,
            "abstained": self.abstained,
            "citations": [hit.as_json() for hit in self.citations],
            "facts": list(self.facts),
            "to_forget": [hit.memory.id for hit in self.to_forget],
            "prompt_tokens": self.prompt_tokens,
            "first_token_ms": round(self.first_token_ms, 1),
            "ms": round(self.ms, 1),
        }


@dataclass(frozen=True, slots=True)
class Conversation:
    id: str
    title: str
    updated: datetime
    # It is held by this process alone, and nothing of it reaches the vault.
    off_the_record: bool = False


@dataclass(frozen=True, slots=True)
class Turn:
    """One message of the person's (`answer.question`) and Keepsake's reply to it."""

    time: datetime
    answer: Answer
    # A memory it cited has been edited or trashed since.
    outdated: bool = False
    id: int = 0
    # 1 for approval, -1 for a rebuttal, 0 for neither.
    feedback: int = 0
    # The reply drew on something that has been erased, and is gone too.
    erased: bool = False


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


@dataclass(frozen=True, slots=True)
class Topic:
    """A domain holds categories, a category holds traces, and a trace holds memories."""

    id: int
    name: str
    level: Literal["domain", "category", "trace"]
    memories: int
    has_children: bool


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


@dataclass(frozen=True, slots=True)
class Occasion:
    """A trip or a day out: memories that are close in time and place."""

    place: str
    first: date
    last: date
    # The ids of those made there and then, and of those that speak of it, oldest first.
    memories: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Identity:
    """A name or address that may be the person's own."""

    name: str
    memories: int
    likely: bool
    is_me: bool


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
