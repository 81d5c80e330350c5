"""AUDIT: does each weighty fact earn its place? The questions that used it are asked without it.

The person's ratings are the only evidence of what a good answer is. With none, nothing changes.
"""

from collections.abc import Sequence

from keepsake.knowledge import gravity, settling
from keepsake.metabolism.cycle import Cycle
from keepsake.recall.search import Query
from keepsake.records import Fact
from keepsake.store import facts, runs, tending
from keepsake.store.runs import Entry

# As many as an answer is given.
_MEMORIES_SEEN = 3
_REDUCTION = 0.7
_REBUTTALS_TO_ARCHIVE = 2


def run(cycle: Cycle) -> bool:
    with cycle.database.write() as sql:
        settling.settle(sql)
        trials = tending.newly_rated_facts(sql)
    for trial in trials:
        cycle.job.raise_if_cancelled()
        with cycle.database.read() as sql:
            fact = facts.get(sql, trial.fact)
        weight = trial.standing * gravity.base(len(fact.sources) + trial.uses, 1)
        if fact.verdict or weight < gravity.PROTECTED:
            continue
        entry = _judge(cycle, fact, trial.rated, trial.standing)
        with cycle.database.write() as sql:
            # The person may have had their say meanwhile.
            if facts.get(sql, fact.id).verdict:
                continue
            runs.log(sql, cycle.run, "audit", [entry])
            facts.update(sql, fact.id, audited=trial.evidence)
            if entry.action == "retire":
                facts.update(sql, fact.id, retired=True)
            elif entry.action == "lighten":
                facts.update(sql, fact.id, standing=float(entry.after or 1))
            settling.settle(sql)
    return True


def _judge(cycle: Cycle, fact: Fact, rated: Sequence[tuple[str, int]], standing: float) -> Entry:
    """Suspension is only ever supposed, so there is nothing to put back after a crash."""
    sources = {quote.memory for quote in fact.sources}
    worse = better = 0
    for question, feedback in rated:
        query = Query(question, _MEMORIES_SEEN, today=cycle.now.date(), evidence_only=True)
        found = [hit.memory.id for hit in cycle.recall.search(query)]
        worse += feedback > 0 and sources.isdisjoint(found)
        better += feedback < 0 and sources.isdisjoint(found[:1])
    if better >= _REBUTTALS_TO_ARCHIVE and all(feedback < 0 for _, feedback in rated):
        reason = f"You rebutted {better} answers from it, and without it they differ."
        return Entry("retire", fact.status, "archived", reason, fact=fact.id)
    if worse > better:
        reason = "Answers that you approved of are not found without it."
        return Entry("restore", "suspended", fact.status, reason, fact=fact.id)
    reason = "Answers are no worse without it, so it weighs less."
    return Entry("lighten", f"{standing:.2f}", f"{standing * _REDUCTION:.2f}", reason, fact=fact.id)
