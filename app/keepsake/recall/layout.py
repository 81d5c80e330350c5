"""The shape of the vault as arrays: who wrote each memory, when, and what stands next to it.

It holds no text. Ranking looks up thousands of these facts for each query, far too many for SQL.
Arrays are indexed by memory number or passage id; neither is ever 0, so row 0 stands for "none".
"""

from collections import defaultdict
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from keepsake.recall import english
from keepsake.records import ASSISTANT, KINDS
from keepsake.store import memories, meta, passages, people
from keepsake.store.database import Sql
from keepsake.store.vectors import Ids, Mask

MESSAGE, EMAIL = KINDS.index("message"), KINDS.index("email")

_SITTING_GAP_SECONDS = 3 * 3600
_MEMORY = np.dtype(
    [
        ("kind", np.int8),
        ("author", np.int32),
        ("thread", np.int32),
        ("instant", np.float64),
        # Days since 1970 in the memory's own local time; NaN if it has no time.
        ("day", np.float32),
        ("trashed", np.bool_),
        ("noise", np.bool_),
        ("pinned", np.bool_),
        # It has a place and a true time.
        ("placed", np.bool_),
        ("marked", np.bool_),
    ],
    align=True,
)
_PASSAGE = np.dtype([("memory", np.int64), ("length", np.float32), ("traits", np.int32)])


class Layout:
    """One revision of the vault, never changed once made. Built on an earlier one if given."""

    def __init__(self, sql: Sql, earlier: "Layout | None" = None) -> None:
        self.epoch, self.revision = meta.epoch(sql), meta.revision(sql)
        earlier = earlier if earlier and earlier.epoch == self.epoch else None
        self.memory = np.zeros(memories.last_id(sql, "memories") + 1, _MEMORY)
        self.passage = np.zeros(memories.last_id(sql, "passages") + 1, _PASSAGE)
        self._authors: dict[tuple[str | None, str | None], int] = {(None, None): 0}
        self._threads: dict[str | None, int] = {None: 0}
        if earlier:
            self.memory[: len(earlier.memory)] = earlier.memory
            self.passage[: len(earlier.passage)] = earlier.passage
            self._authors, self._threads = dict(earlier._authors), dict(earlier._threads)
        self._load(sql, earlier.revision if earlier else -1)
        self._summarise_passages()
        self._link_conversations()
        self._name_authors(sql)

    def passages_of(self, numbers: Ids, most: int) -> Ids:
        """The first passages of each memory; one memory's ids are always consecutive."""
        steps = np.arange(most)
        ids = self.first_passage[numbers, None] + steps
        return np.asarray(ids[steps < self.passage_count[numbers, None]])

    def _load(self, sql: Sql, revision: int) -> None:
        rows = iter(passages.changed_since(sql, revision))
        earlier_owners = self.passage["memory"].copy()
        changed = np.zeros(len(self.memory), np.bool_)
        current = np.zeros(len(self.passage), np.bool_)
        authors, threads = self._authors, self._threads
        while batch := list(islice(rows, 20_000)):
            kind, author, address, thread, ids, number, *rest = zip(*batch, strict=True)
            length, traits, *columns = rest
            at, owner = np.array(ids), np.array(number)
            for name, values in zip(_PASSAGE.names or (), (owner, length, traits), strict=True):
                self.passage[name][at] = values
            coded = (
                list(map(KINDS.index, kind)),
                [authors.setdefault(a, len(authors)) for a in zip(author, address, strict=True)],
                [threads.setdefault(name, len(threads)) for name in thread],
            )
            for name, column in zip(_MEMORY.names or (), (*coded, *columns), strict=True):
                self.memory[name][owner] = np.array(column, _MEMORY[name])
            changed[owner] = current[at] = True
        # An edited memory has new passages, and its old ones are gone.
        self.passage[changed[earlier_owners] & ~current] = 0

    def _summarise_passages(self) -> None:
        size = len(self.memory)
        self.owner: Ids = self.passage["memory"].copy()
        ids = np.flatnonzero(self.owner)
        owners = self.owner[ids]
        self.passage_count = np.bincount(owners, minlength=size)
        self.first_passage = np.zeros(size, np.int64)
        self.first_passage[owners[::-1]] = ids[::-1]
        self.length = np.bincount(owners, self.passage["length"][ids], size)
        self.traits = np.zeros(size, np.int32)
        np.bitwise_or.at(self.traits, owners, self.passage["traits"][ids])
        self.passage_total = len(ids)
        self.mean_passage_length = self.length.sum() / max(len(ids), 1)
        self.live: Mask = (self.passage_count > 0) & ~self.memory["trashed"]
        self.live_passages: Mask = self.live[self.owner]

    def _link_conversations(self) -> None:
        """A sitting is a mail thread, or chat with no long pause. Anything else stands alone."""
        size = len(self.memory)
        numbers = np.flatnonzero(self.live)
        rows = self.memory[numbers]
        threads = np.where(np.isin(rows["kind"], (MESSAGE, EMAIL)), rows["thread"], 0)
        order = np.lexsort((rows["instant"], threads))
        numbers, rows, threads = numbers[order], rows[order], threads[order]
        paused = (np.diff(rows["instant"]) > _SITTING_GAP_SECONDS) & (rows["kind"][1:] == MESSAGE)
        joined = (threads[1:] == threads[:-1]) & (threads[1:] > 0) & ~paused
        self.before, self.after = np.zeros(size, np.int64), np.zeros(size, np.int64)
        self.before[numbers[1:][joined]] = numbers[:-1][joined]
        self.after[numbers[:-1][joined]] = numbers[1:][joined]
        opens = np.concatenate([[True], ~joined])[: len(numbers)]
        self.sitting, self.turn = np.zeros(size, np.int64), np.zeros(size, np.int64)
        self.sitting[numbers] = np.cumsum(opens)
        self.turn[numbers] = np.arange(len(numbers)) - np.flatnonzero(opens)[np.cumsum(opens) - 1]
        self.sitting_size = np.bincount(self.sitting)
        self.sitting_length = np.bincount(self.sitting, self.length)
        days = rows["day"][~np.isnan(rows["day"])]
        self.day_range = (int(days.min()), int(days.max())) if len(days) else (0, 0)

    def _name_authors(self, sql: Sql) -> None:
        is_me = people.recogniser(sql)
        self.author_is_me: Mask = np.array([is_me(*author) for author in self._authors])
        self.author_is_assistant: Mask = np.array(
            [(name or "").casefold() == ASSISTANT for name, _ in self._authors]
        )
        chatting = self.memory["author"][self.live & (self.memory["kind"] == MESSAGE)]
        self.author_chats: NDArray[np.int64] = np.bincount(chatting, minlength=len(self._authors))
        self.authors_by_word: dict[str, list[int]] = defaultdict(list)
        for (name, _), author in self._authors.items():
            for word in set(english.words(name or "")) - english.STOP_WORDS - {ASSISTANT}:
                self.authors_by_word[word].append(author)
