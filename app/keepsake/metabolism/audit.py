"""AUDIT: does each weighty fact earn its place? The questions that used it are asked without it.

The person's ratings are the only evidence of what a good answer is. With none, nothing changes.
"""

from keepsake.knowledge import gravity, settling
from keepsake.metabolism.cycle import Cycle
from keepsake.recall.search import Query
from keepsake.records import Fact
from keepsake.store import facts, runs, tending
from keepsake.store.database import Sql
from keepsake.store.runs import Entry
from keepsake.store.tending import Trial

# As many as an answer is given.
_MEMORIES_SEEN = 3
_REDUCTION = 0.7
_REBUTTALS_TO_ARCHIVE = 2


def run(cycle: Cycle) -> bool:
    """One at a time, since archiving a fact can make another current."""
    while True:
        cycle.job.raise_if_cancelled()
        with cycle.database.write() as sql:
            if (trial := _next_trial(sql)) is None:
                return True
            fact = facts.get(sql, trial.fact)
        entry = _judge(cycle, fact, trial)
        with cycle.database.write() as sql:
            # The person may have judged, rated or trashed something meanwhile.
            if _next_trial(sql) != trial:
                continue
            runs.log(sql, cycle.run, "audit", [entry])
            facts.update(sql, fact.id, audited=trial.evidence, retired=entry.action == "retire")
            if entry.action == "lighten":
                facts.update(sql, fact.id, standing=float(entry.after or 1))


def _next_trial(sql: Sql) -> Trial | None:
    settling.settle(sql)
    for trial in tending.newly_rated_facts(sql):
        if trial.standing * gravity.base(trial.sources + trial.uses, 1) >= gravity.PROTECTED:
            return trial
    return None


def _judge(cycle: Cycle, fact: Fact, trial: Trial) -> Entry:
    """Suspension is only ever supposed, so there is nothing to put back after a crash."""
    sources = {quote.memory for quote in fact.sources}
    worse = better = 0
    for question, feedback in trial.rated:
        query = Query(question, _MEMORIES_SEEN, today=cycle.now.date(), evidence_only=True)
        found = [hit.memory.id for hit in cycle.recall.search(query)]
        worse += feedback > 0 and sources.isdisjoint(found)
        better += feedback < 0 and sources.isdisjoint(found[:1])
    if better >= _REBUTTALS_TO_ARCHIVE and all(feedback < 0 for _, feedback in trial.rated):
        reason = f"You rebutted {better} answers from it, and without it they differ."
        return Entry("retire", fact.status, "archived", reason, fact=fact.id)
    if worse > better:
        reason = "Answers that you approved of are not found without it."
        return Entry("restore", "suspended", fact.status, reason, fact=fact.id)
    reason = "Answers are no worse without it, so it weighs less."
    before, after = f"{trial.standing:.2f}", f"{trial.standing * _REDUCTION:.2f}"
    return Entry("lighten", before, after, reason, fact=fact.id)
