"""Memories, what they are made from, and ways of finding and changing them."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import date, datetime
from typing import Any, Literal, get_args

from keepsake import moments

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
# "file" is the file's modification time: a weak guess, which changes when the file is copied.
TimeOrigin = Literal["source", "name", "file", "person"]
# What a model has to look at or listen to, cheapest first.
Stage = Literal["ocr", "speech", "captions"]
# The parts of an import that can be put off.
STAGES = ("vectors", *get_args(Stage))
Form = Literal["schema", "descriptive"]

ME = "me"
ASSISTANT = "assistant"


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


def once_each(hits: Iterable[Hit]) -> tuple[Hit, ...]:
    """The first hit of each memory."""
    first: dict[str, Hit] = {}
    for hit in hits:
        first.setdefault(hit.memory.id, hit)
    return tuple(first.values())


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
class Topic:
    """A domain holds categories, a category holds traces, and a trace holds memories."""

    id: int
    name: str
    level: Literal["domain", "category", "trace"]
    memories: int
    has_children: bool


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
