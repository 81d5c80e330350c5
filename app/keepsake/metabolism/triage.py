"""TRIAGE: a first look at each new or changed memory. It reads no facts and needs no model."""

import math
import re
import zlib
from collections.abc import Iterator
from datetime import datetime

from keepsake.knowledge import sentences
from keepsake.metabolism import contextualize
from keepsake.metabolism.cycle import Cycle
from keepsake.recall import english
from keepsake.records import ME, Mark, Memory
from keepsake.store import claims, memories, meta, people, runs, tending
from keepsake.store.database import Sql
from keepsake.store.runs import Entry

_BATCH = 1000
_CHARACTERS_COMPARED = 4000
_FEWEST_WORDS_OF_A_COPY = 8
_ALIKE = 0.9
# The same words a week later are a habit or a reminder, and not a copy.
_COPY_DAYS = 2
_BULK = re.compile(r"\bunsubscribe\b|\bopt[- ]out\b|\bmanage (?:your )?(?:email )?preferences\b")
_CHATTER = english.words("ok okay k yes yeah yep no thanks thank you thx lol haha hi hey bye cool")
_NEGATIONS = {"not", "no", "never", "t", "cancelled", "canceled"}


def run(cycle: Cycle) -> bool:
    done = 0
    while True:
        cycle.job.raise_if_cancelled()
        with cycle.database.write() as sql:
            if not (numbers := tending.take_untriaged(sql, _BATCH)):
                return True
            runs.log(sql, cycle.run, "triage", look_at(sql, numbers, cycle.now))
        done += len(numbers)
        cycle.job.report("Sorting what is new", done)


def look_at(sql: Sql, numbers: list[int], now: datetime) -> Iterator[Entry]:
    hasher, speakers = meta.Hasher(sql), people.speakers(sql)
    for number, memory in sorted(memories.by_number(sql, numbers).items()):
        speaker = sentences.speaker(memory, speakers)
        content = hasher(speaker, memory.body)
        if memory.trashed or not tending.note_content(sql, number, content):
            continue
        mark, reason = _mark(sql, number, memory, speaker, hasher)
        if mark != memory.mark:
            memories.update(sql, number, {"mark": mark})
            yield Entry("mark", memory.mark, mark, reason, number)
        found = sentences.candidates(memory) if speaker and mark != "bulk" else []
        score = admission(memory, speaker, len(found), mark, now)
        to_read = bool(found or sentences.instructions(memory))
        tending.queue_for_facts(sql, number, score if to_read else None)
        if not mark and contextualize.may_want(memory):
            tending.queue_for_summary(sql, number, score)


def look_again(sql: Sql) -> None:
    """After a change to who the person is, since that decides whom an "I" stands for."""
    tending.retriage_authors(sql)
    claims.unsettle_all(sql)


def admission(
    memory: Memory, speaker: str | None, statements: int, mark: Mark | None, now: datetime
) -> float:
    """How much it deserves the language model's time: A-MAC's five terms, worked out in code."""
    utility = 1.0 if memory.pinned else min(statements / 2, 1.0)
    confidence = 1.0 if memory.time and memory.time_origin != "file" else 0.5
    novelty = 0.0 if mark else 1.0
    age = (now.date() - memory.time.date()).days if memory.time else math.inf
    recency = math.exp(-max(age, 0) / 365)
    kind = 1.0 if memory.source is None else 0.9 if speaker == ME else 0.5 if speaker else 0.3
    return 0.1 * (utility + confidence + novelty + recency) + 0.6 * kind


def _mark(
    sql: Sql, number: int, memory: Memory, speaker: str | None, hasher: meta.Hasher
) -> tuple[Mark | None, str]:
    words = english.words(memory.text[:_CHARACTERS_COMPARED])
    if memory.kind == "message" and len(words) <= 3 and set(words) <= set(_CHATTER):
        return "chatter", "It is only a greeting, thanks or a yes or no."
    if memory.kind == "email" and speaker != ME:
        if any("promotions" in tag.lower() for tag in memory.tags):
            return "bulk", "It is labelled as a promotion."
        if _BULK.search(memory.text[-2000:].lower()) and "forwarded" not in memory.text.lower():
            return "bulk", "It offers to unsubscribe."
    if len(words) >= _FEWEST_WORDS_OF_A_COPY and memory.kind not in ("event", "photo", "video"):
        sketches = _sketches(memory, set(words), hasher)
        earlier = memories.by_number(sql, tending.note_sketches(sql, number, sketches))
        for other in earlier.values():
            if _is_copy(memory, other):
                how = "the same" if other.text == memory.text else "nearly the same"
                return "duplicate", f"An earlier memory says {how}."
    return None, "What it was marked for no longer holds."


def _sketches(memory: Memory, words: set[str], hasher: meta.Hasher) -> list[bytes]:
    """Copies are likely to share one. Texts that differ in a number or a "not" share none."""
    telling = " ".join(sorted(w for w in words if not w.isalpha() or w in _NEGATIONS))
    hashes = sorted(zlib.crc32(word.encode()) for word in words)
    return [hasher(memory.author, telling, *ends)[:8] for ends in (hashes[:2], hashes[-2:])]


def _is_copy(memory: Memory, other: Memory) -> bool:
    days = [m.time.date() for m in (memory, other) if m.time and m.time_origin != "file"]
    if other.trashed or (len(days) == 2 and abs((days[0] - days[1]).days) > _COPY_DAYS):
        return False
    ours, theirs = (set(english.words(m.text)) for m in (memory, other))
    return len(ours & theirs) >= _ALIKE * len(ours | theirs)
