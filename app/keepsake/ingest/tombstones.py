"""Keeping what was erased from being imported again, even from a file that has since changed."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set

from keepsake.ingest.identity import Key, content_of
from keepsake.records import Filter, Kind, Memory, Record
from keepsake.store import files, listing, memories, tombstones
from keepsake.store.database import Sql
from keepsake.store.meta import Hasher

# Anything shorter may well be said again by chance.
_SHORTEST_TELLING = 20
_SENTENCES_MARKED, _CHARACTERS_MARKED, _MOSTLY = 8, 10_000, 0.5
_REWRITTEN: tuple[Kind, ...] = ("note", "document")
_SENTENCE_END = re.compile(r"[.!?。\n]+")


def raise_for(sql: Sql, erased: Set[int]) -> None:
    """Their import keys stay too, which is enough for as long as their files do not change."""
    hasher = Hasher(sql)
    wording: set[bytes] = set()
    for memory in memories.each(sql, erased):
        wording.update(_wording_marks(hasher, memory))
        marks = [_id_mark(hasher, memory.id), *_content_marks(hasher, memory)]
        if memory.source and (place := _place(hasher, memory, memory.source)):
            marks += [place, *_sentence_marks(hasher, place, memory)[:_SENTENCES_MARKED]]
        tombstones.add(sql, marks)
    # A template's lines are in the notes that stay too, and say nothing of the erased ones.
    staying = set(listing.numbers(sql, Filter(kinds=_REWRITTEN))) - erased if wording else ()
    for memory in memories.each(sql, staying):
        wording -= _wording_marks(hasher, memory).keys()
    tombstones.add(sql, wording)


def raise_for_files(sql: Sql, paths: Iterable[str]) -> None:
    hasher = Hasher(sql)
    tombstones.add(sql, (hasher("file", path) for path in paths))


def covers_file(sql: Sql, path: str) -> bool:
    """Whether all of the file was erased, so that even its name must not be noted again."""
    is_marked = bool(tombstones.among(sql, [Hasher(sql)("file", path)]))
    return is_marked and not files.is_known(sql, path)


def covers_id(sql: Sql, memory_id: str) -> bool:
    return bool(tombstones.among(sql, [_id_mark(Hasher(sql), memory_id)]))


def sift(
    sql: Sql, records: Sequence[tuple[Record, Key]], path: str, bring_back: bool
) -> Sequence[tuple[Record, Key]]:
    """The records that may be imported."""
    if not tombstones.exist(sql):
        return records
    hasher, kept = Hasher(sql), []
    seen = files.versions_seen(sql, {key.identity for _, key in records})
    for record, key in records:
        versions = seen.get(key.identity, {})
        if not versions.get(key.content):
            marks = [*_content_marks(hasher, record)]
            if (place := _place(hasher, record, path)) and tombstones.among(sql, [place]):
                marks += _sentence_marks(hasher, place, record)
            has_key = key.content in versions or (record.fingerprint and None in versions.values())
            wording = _wording_marks(hasher, record)
            repeated = sum(wording[mark] for mark in tombstones.among(sql, wording))
            is_mostly_erased = repeated > _MOSTLY * len(record.text[:_CHARACTERS_MARKED])
            if has_key or is_mostly_erased or tombstones.among(sql, marks):
                if not bring_back:
                    continue
                tombstones.remove(sql, [*marks, *wording], key.identity)
        kept.append((record, key))
    return kept


def _id_mark(hasher: Hasher, memory_id: str) -> bytes:
    return hasher("memory", memory_id)


def _content_marks(hasher: Hasher, told: Record | Memory) -> Iterator[bytes]:
    """The same words by the same author at the same time, under whatever id."""
    if len(told.text) >= _SHORTEST_TELLING:
        yield content_of(hasher, told)


def _place(hasher: Hasher, told: Record | Memory, path: str) -> bytes | None:
    """What its later versions would have in common with it. What has been sent has none."""
    if told.kind in ("message", "email"):
        return None
    return hasher("place", told.source_id or path)


def _wording_marks(hasher: Hasher, told: Record | Memory) -> dict[bytes, int]:
    """With each sentence's length. They know a text that was both changed and moved."""
    sentences = _sentences(told.text[:_CHARACTERS_MARKED]) if told.kind in _REWRITTEN else ()
    return {hasher("said", s): len(s) for s in sentences if len(s) >= _SHORTEST_TELLING}


def _sentences(text: str) -> set[str]:
    return {" ".join(sentence.split()) for sentence in _SENTENCE_END.split(text)} - {""}


def _sentence_marks(hasher: Hasher, place: bytes, told: Record | Memory) -> list[bytes]:
    """Longest first."""
    ordered = sorted(_sentences(told.text), key=lambda sentence: (-len(sentence), sentence))
    shortest = min(_SHORTEST_TELLING, len(ordered[0])) if ordered and told.kind != "note" else 8
    return [hasher(place.hex(), sentence) for sentence in ordered if len(sentence) >= shortest]
