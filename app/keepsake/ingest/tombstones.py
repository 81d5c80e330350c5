"""Keeping what was erased from being imported again, even from a file that has since changed."""

import re
from collections.abc import Iterable, Iterator, Sequence

from keepsake.ingest.identity import Key, content_of
from keepsake.records import Memory, Record
from keepsake.store import files, tombstones
from keepsake.store.database import Sql
from keepsake.store.meta import Hasher

# Anything shorter may well be said again by chance.
_SHORTEST_TELLING = 20
_SENTENCES_MARKED = 8
_SENTENCE_END = re.compile(r"[.!?。\n]+")


def raise_for(sql: Sql, erased: Iterable[Memory]) -> None:
    """Their import keys stay too, which is enough for as long as their files do not change."""
    hasher = Hasher(sql)
    for memory in erased:
        marks = [_id_mark(hasher, memory.id), *_content_marks(hasher, memory)]
        if memory.source and (place := _place(hasher, memory, memory.source)):
            marks += [place, *_sentence_marks(hasher, place, memory)[:_SENTENCES_MARKED]]
        tombstones.add(sql, marks)


def raise_for_files(sql: Sql, paths: Iterable[str]) -> None:
    hasher = Hasher(sql)
    tombstones.add(sql, (hasher("file", path) for path in paths))


def covers_file(sql: Sql, path: str) -> bool:
    """Whether all of the file was erased, so that even its name must not be noted again."""
    return tombstones.any_of(sql, [Hasher(sql)("file", path)]) and not files.is_known(sql, path)


def covers_id(sql: Sql, memory_id: str) -> bool:
    return tombstones.any_of(sql, [_id_mark(Hasher(sql), memory_id)])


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
            if (place := _place(hasher, record, path)) and tombstones.any_of(sql, [place]):
                marks += _sentence_marks(hasher, place, record)
            has_key = key.content in versions or (record.fingerprint and None in versions.values())
            if has_key or tombstones.any_of(sql, marks):
                if not bring_back:
                    continue
                tombstones.remove(sql, marks, key.identity)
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


def _sentence_marks(hasher: Hasher, place: bytes, told: Record | Memory) -> list[bytes]:
    """Longest first."""
    sentences = {" ".join(sentence.split()) for sentence in _SENTENCE_END.split(told.text)}
    ordered = sorted(filter(None, sentences), key=lambda sentence: (-len(sentence), sentence))
    shortest = min(_SHORTEST_TELLING, len(ordered[0])) if ordered and told.kind != "note" else 8
    return [hasher(place.hex(), sentence) for sentence in ordered if len(sentence) >= shortest]
