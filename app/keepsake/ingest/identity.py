"""Telling a new record from one that is known, or from a new version of one."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from keepsake import sources
from keepsake.recall import english
from keepsake.records import MEDIA, Memory, Record
from keepsake.store.meta import Hasher

_SHORTEST_UID = 24


class Key(NamedTuple):
    """Neither half depends on the file's path, so moved files and overlapping exports match."""

    identity: bytes
    content: bytes
    # An earlier record of the same file had this id, so this one cannot be its new version.
    id_reused: bool = False


class KeyMaker:
    """Makes the keys for one import."""

    def __init__(self, hasher: Hasher) -> None:
        self._hash = hasher
        self._repeats_in_file: Counter[bytes] = Counter()
        self._titles: dict[bytes, list[str | None]] = {}

    def start_file(self) -> None:
        self._repeats_in_file.clear()

    def key(self, record: Record) -> Key:
        content = content_of(self._hash, record)
        if record.fingerprint:
            told = self._hash(content.hex(), record.place, *record.entities)
            return Key(self._hash("fingerprint", record.fingerprint), told)
        if record.source_id is not None:
            identity = self._hash("id", record.source_id, record.thread)
            return Key(identity, content, id_reused=self._ordinal(identity) > 0)
        if record.whole_file:
            # A renamed note is the same note, but two notes side by side are two.
            titles = self._titles.setdefault(content, [])
            if record.title not in titles:
                titles.append(record.title)
            return Key(self._hash("text", content.hex(), titles.index(record.title)), content)
        # "ok" said twice is two memories.
        return Key(self._hash("text", content.hex(), self._ordinal(content)), content)

    def _ordinal(self, value: bytes) -> int:
        self._repeats_in_file[value] += 1
        return self._repeats_in_file[value] - 1


def content_of(hasher: Hasher, record: Record | Memory) -> bytes:
    return hasher(record.author, _moment(record), record.text)


def _moment(record: Record | Memory) -> str | None:
    """The same whatever zone it is written in. A file's own time changes when it is copied."""
    if record.time is None or record.time_origin == "file":
        return None
    return str(record.time.timestamp()) if record.time.tzinfo else record.time.isoformat()


def is_new_version(record: Record, path: str, known: Memory) -> bool:
    """Whether a record with a known id and new content replaces that memory.

    Unrelated files number their records alike, and one must never overwrite another's. So when in
    doubt this says no, and both are kept.
    """
    # Their UIDs are unique the world over, and a newer export is saved under a new name.
    has_uid = record.kind in ("event", "contact") and len(record.source_id or "") >= _SHORTEST_UID
    # An invitation in a mailbox may be older than the calendar's entry, and never replaces it.
    if has_uid and record.kind == known.kind and Path(path).suffix.lower() in (".ics", ".vcf"):
        return True
    same_time = record.time == known.time or "time" in known.edited
    same_author = record.author == known.author or "author" in known.edited
    if known.source == path:
        return (same_time and same_author) or _mostly_alike(record.text, known.text)
    moved = known.source is not None and not sources.exists(Path(known.source))
    return moved and same_time and same_author and _mostly_alike(record.text, known.text)


def replaces_file(record: Record, known: Memory) -> bool:
    """Whether a whole file is a new version of what stood at its path.

    Cameras, scanners and downloads use the same names again for other things.
    """
    if record.kind == "note":
        return True
    same_time = record.time_origin == known.time_origin == "source" and record.time == known.time
    has_words = record.kind not in MEDIA and record.text.strip()
    return same_time or bool(has_words and _mostly_alike(record.text, known.text))


def _mostly_alike(one: str, other: str) -> bool:
    first, second = set(english.words(one)), set(english.words(other))
    return len(first & second) >= 0.6 * len(first | second)
