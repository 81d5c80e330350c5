"""`vault.memories`: browsing and correcting."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, TypedDict, Unpack

from keepsake.api.core import Core
from keepsake.errors import KeepsakeError
from keepsake.ingest import writing
from keepsake.recall.search import Query
from keepsake.records import EVERYTHING, Changes, Facets, Filter, Hit, Memory, Occasion, Revision
from keepsake.store import history, listing, media, memories, summaries

_PAGE = 1000


class Edit(TypedDict, total=False):
    text: str
    title: str | None
    author: str | None
    place: str | None
    time: datetime | None
    tags: Iterable[str] | None
    entities: Iterable[str] | None
    ocr: str | None
    summary: str | None
    description: str | None


class Memories:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._database = core.database

    def get(self, memory_id: str) -> Memory:
        with self._database.read() as sql:
            return memories.get(sql, memories.number_of(sql, memory_id))

    def get_many(self, ids: Sequence[str]) -> list[Memory]:
        with self._database.read() as sql:
            found = memories.by_id(sql, ids)
        return [found[memory_id] for memory_id in ids if memory_id in found]

    def all(self, where: Filter = EVERYTHING) -> Iterator[Memory]:
        ids = self.ids(where)
        for start in range(0, len(ids), _PAGE):
            yield from self.get_many(ids[start : start + _PAGE])

    def ids(self, where: Filter = EVERYTHING) -> list[str]:
        with self._database.read() as sql:
            return listing.ids(sql, where)

    def count(self, where: Filter = EVERYTHING) -> int:
        with self._database.read() as sql:
            return listing.count(sql, where)

    def find(self, text: str, where: Filter = EVERYTHING, limit: int = 500) -> list[Hit]:
        """Search as you type. It never waits for a model."""
        models = self._core.models
        embedder = models.embedder() if models.loaded("embedder") else None
        return self._core.recall.search(Query(text, limit, where, embedder=embedder, as_typed=True))

    def facets(self) -> Facets:
        with self._database.read() as sql:
            return listing.facets(sql)

    def occasion(self, memory_id: str) -> Occasion | None:
        """The trip or day out that it is part of. None unless it has a place and a true time."""
        return self._core.occasion_of(memory_id)

    def digest(self, memory_id: str) -> str | None:
        """Upkeep's summary of this long memory, or of the conversation that it is part of."""
        with self._database.read() as sql:
            return summaries.of(sql, memories.number_of(sql, memory_id))

    def history(self, memory_id: str) -> list[Revision]:
        with self._database.read() as sql:
            return history.of_memory(sql, memories.number_of(sql, memory_id))

    def edit(self, memory_id: str, **fields: Unpack[Edit]) -> Changes:
        values = {name: _checked(name, value) for name, value in fields.items()}
        with self._database.write() as sql:
            number = memories.number_of(sql, memory_id)
            # A picture needs no words.
            if "text" in values and (values["text"] or not media.kept(sql, number)[0]):
                writing.checked_text(values["text"])
            return writing.edit(sql, number, values)

    def pin(self, ids: str | Iterable[str], pinned: bool = True) -> Changes:
        action, description = ("pin", "Pinned") if pinned else ("unpin", "Unpinned")
        return self._set(ids, {"pinned": pinned}, action, description)

    def trash(self, ids: str | Iterable[str]) -> Changes:
        return self._set(ids, {"trashed": True}, "trash", "Moved to the trash")

    def restore(self, ids: str | Iterable[str]) -> Changes:
        return self._set(ids, {"trashed": False}, "restore", "Restored")

    def _set(
        self, ids: str | Iterable[str], values: dict[str, bool], action: str, description: str
    ) -> Changes:
        with self._database.write() as sql:
            numbers = [memories.number_of(sql, one) for one in writing.one_or_many(ids)]
            changes = writing.apply(sql, [(n, values) for n in numbers], action, description)
        self._core.organise()
        return changes


def _checked(name: str, value: Any) -> Any:
    match name:
        case "text":
            return writing.storable(value or "")
        case "title" | "author" | "place" | "summary" | "description":
            return writing.storable(value or "").strip() or None
        case "ocr":
            # Form feeds at its start stand for pages.
            return writing.storable(value or "").rstrip() or None
        case "tags" | "entities":
            tags = (writing.storable(tag).strip() for tag in writing.one_or_many(value or ()))
            return tuple(dict.fromkeys(filter(None, (tag.lstrip("#") for tag in tags))))
        case "time":
            return writing.checked_time(value)
    raise KeepsakeError(f"A memory has no field {name!r} that can be edited.")
