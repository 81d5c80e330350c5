"""An audit's sections as streams of plain values. All that keeps a selection tight is here."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from keepsake.jobs import Job
from keepsake.records import Conflict
from keepsake.reports import seal
from keepsake.reports.selection import Selection
from keepsake.store import auditing, explanations, facts, memories, meta
from keepsake.store.auditing import Row
from keepsake.store.database import Sql

_PAGE = 200
_QUOTED = re.compile("“(.*)”", re.DOTALL)


class Contents:
    """Read it within the transaction that it was made in."""

    def __init__(self, sql: Sql, selection: Selection, conflicts: list[Conflict], job: Job) -> None:
        self._sql = sql
        self._selection = selection
        self._open_conflicts = conflicts
        self.job = job
        self._numbers = auditing.oldest_first(sql, selection.memories)
        self.hasher = meta.Hasher(sql)
        self.sections: dict[str, Callable[[], Iterator[Row]]] = {
            "facts": self._facts,
            "conflicts": self._conflicts,
            "memories": self._memories,
            "summaries": self._summaries,
            "answers": self._answers,
            "erasures": self._erasures,
            "history": self._history,
        }
        size = auditing.measure(sql, self._numbers)
        self.characters: int = size["characters"]
        self.counts: dict[str, int] = {
            name: len(self._numbers) if name == "memories" else sum(1 for _ in rows())
            for name, rows in self.sections.items()
        }
        self.counts["trashed"] = size["trashed"]
        self.counts["changes"] = size["changes"] + sum(len(f["changes"]) for f in self._facts())
        length = auditing.chain_length(sql)
        self.header: Row = {
            "format": seal.FORMAT,
            "exported": datetime.now().astimezone().isoformat(timespec="seconds"),
            "about": selection.about,
            "selection": list(selection.told),
            "counts": self.counts,
            "vault": seal.vault_id(self.hasher),
            "chain": {"entries": length, "head": auditing.chain_head(sql, length)},
        }

    def _facts(self) -> Iterator[Row]:
        sql, values = self._sql, defaultdict(set)
        for fact in self._chosen_facts():
            values[fact["subject"], fact["attribute"]].add(fact["value"])
        for fact in self._chosen_facts():
            self.job.raise_if_cancelled()
            changes = list(auditing.upkeep_changes(sql, "fact", fact["id"]))
            for row in (fact, *changes):
                # A reason names the rival value, which may be of a fact that was not chosen.
                rival = _QUOTED.search(row["reason"])
                is_other = rival and rival[1] not in values[fact["subject"], fact["attribute"]]
                if is_other and not self._selection.is_everything:
                    row["reason"] = _QUOTED.sub("[a value outside this audit]", row["reason"])
            yield fact | {
                "quotes": self._of_chosen_memories(auditing.quotes(sql, fact["id"])),
                "changes": changes,
                "uses": list(auditing.uses_of_fact(sql, fact["id"])),
            }

    def _conflicts(self) -> Iterator[Row]:
        for conflict in self._open_conflicts:
            sides = {
                side: {"id": f.id, "value": f.value} if f.id in self._selection.facts else None
                for side, f in (("standing", conflict.standing), ("rival", conflict.rival))
            }
            if any(sides.values()):
                rival = conflict.rival
                yield {"subject": rival.subject, "attribute": rival.attribute, **sides}

    def _memories(self) -> Iterator[Row]:
        for start in range(0, len(self._numbers), _PAGE):
            self.job.raise_if_cancelled()
            self.job.report("Writing the audit", start, len(self._numbers))
            page = self._numbers[start : start + _PAGE]
            found = memories.by_number(self._sql, page)
            for number in page:
                memory = found[number]
                yield memory.as_json() | {
                    "address": memory.address,
                    "recipients": list(memory.recipients),
                    "imported": auditing.arrival(self._sql, number),
                    "chosen_as": self._selection.memories[number],
                    "changes": self._changes_to(number),
                    "uses": list(auditing.uses_of_memory(self._sql, number)),
                }

    def _changes_to(self, number: int) -> list[Row]:
        changes = list(auditing.upkeep_changes(self._sql, "memory", number))
        for change in changes:
            # A conversation's summary is logged under its first message, but tells of them all.
            if change["actor"] == "contextualize" and not self._selection.is_everything:
                change.update(before=None, after=None)
        changes += auditing.history_of(self._sql, number)
        return sorted(changes, key=lambda change: datetime.fromisoformat(change["time"]))

    def _summaries(self) -> Iterator[Row]:
        for summary in auditing.summaries(self._sql):
            sources = auditing.summarised(self._sql, summary["id"])
            if sources.keys() <= self._selection.memories.keys():
                yield summary | {"memories": list(sources.values())}

    def _answers(self) -> Iterator[Row]:
        # A reply may repeat anything that it was shown, earlier turns included.
        strayed: set[str] = set()
        for turn in auditing.turns(self._sql):
            self.job.raise_if_cancelled()
            shown = list(auditing.shown_to(self._sql, turn["id"]))
            given = facts.used_by(self._sql, turn["id"])
            its_memories = self._of_chosen_memories(shown)
            its_facts = [fact for fact in given if fact in self._selection.facts]
            conversation = turn["conversation"]
            is_asked = turn.pop("message") in self._selection.memories
            # An answer from a fact also names the values that rival it.
            named = {other for fact in given for other in auditing.kin(self._sql, fact)}
            if not is_asked or len(its_memories) < len(shown) or named - self._selection.facts:
                strayed.add(conversation)
            if is_asked or its_memories or its_facts:
                yield turn | {
                    "question": turn["question"] if is_asked else None,
                    "reply": None if conversation in strayed else turn["reply"],
                    "cited": [memory["id"] for memory in its_memories if memory["cited"]],
                    "shown": [memory["id"] for memory in its_memories if not memory["cited"]],
                    "facts": its_facts,
                    **explanations.authorship(self._sql, turn["id"]),
                }

    def _erasures(self) -> Iterator[Row]:
        """Nothing tells what an erased memory was about, so a selection gets each one's counts."""
        for receipt in auditing.erasures(self._sql):
            if not self._selection.is_everything:
                counts = {k: v for k, v in (receipt["after"] or {}).items() if isinstance(v, int)}
                receipt.update(before=None, after=counts or None)
            yield receipt

    def _history(self) -> Iterator[Row]:
        if self._selection.is_everything:
            yield from auditing.vault_history(self._sql)

    def _chosen_facts(self) -> Iterator[Row]:
        return (fact for fact in auditing.facts(self._sql) if fact["id"] in self._selection.facts)

    def _of_chosen_memories(self, rows: Iterable[Row]) -> list[Row]:
        return [row for row in rows if row.pop("number") in self._selection.memories]
