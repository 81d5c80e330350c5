"""A stored pointer into a memory's text, which must not outlive the words that it pointed at."""

from collections.abc import Iterable

from keepsake.records import Hit, Memory
from keepsake.store import memories, meta
from keepsake.store.database import Sql


def digest(hasher: meta.Hasher, memory: Memory) -> bytes:
    return hasher(memory.body, memory.author, memories.to_column(memory.time))


class Spans:
    """Reads pointers back, into these memories as they are now."""

    def __init__(self, sql: Sql, numbers: Iterable[int]) -> None:
        hasher = meta.Hasher(sql)
        self._memories = memories.by_number(sql, set(numbers))
        self._digests = {number: digest(hasher, one) for number, one in self._memories.items()}

    def is_edited(self, number: int, digest_then: bytes) -> bool:
        return digest_then != self._digests[number]

    def hit(self, number: int, start: int, end: int, digest_then: bytes, score: float = 0.0) -> Hit:
        memory = self._memories[number]
        # After an edit the old offsets would point at the wrong words.
        if self.is_edited(number, digest_then):
            return Hit(memory, 0, len(memory.body), score)
        return Hit(memory, start, end, score)
