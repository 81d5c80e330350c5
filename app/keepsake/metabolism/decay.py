"""DECAY: what nobody has needed for long moves to the cold tier, where it can still be found.

Each memory carries the day on which it would turn cold, so a run looks only at those that are due
or have been used since.
"""

from collections.abc import Iterator
from functools import lru_cache

from keepsake.knowledge import gravity, settling
from keepsake.metabolism.cycle import Cycle
from keepsake.store import ratings, runs, tending
from keepsake.store.database import Sql
from keepsake.store.runs import Entry

_BATCH = 5000
_STEP_DAYS, _HORIZON_DAYS = 30, 30 * 365


def run(cycle: Cycle) -> bool:
    while True:
        cycle.job.raise_if_cancelled()
        with cycle.database.write() as sql:
            settling.settle(sql)
            if not (due := tending.due(sql, cycle.day, _BATCH)):
                return True
            runs.log(sql, cycle.run, "decay", _review(sql, due, cycle.day))


def _review(sql: Sql, due: list[tending.Life], today: int) -> Iterator[Entry]:
    utility = ratings.weights(sql)
    for life in due:
        weight = gravity.base(life.facts + life.citations, life.sole_facts)
        terms = (life.uses, utility.get(life.memory, 0.0), weight, life.distortion)
        is_protected = life.pinned or weight >= gravity.PROTECTED
        lasts = None if is_protected else _days_until_cold(*terms)
        is_cold = lasts is not None and today >= life.last_needed + lasts
        tending.note_due(
            sql, life.memory, None if is_cold or lasts is None else life.last_needed + lasts
        )
        if life.tier != "buffer" and is_cold != (life.tier == "cold"):
            idle = today - life.last_needed
            tier = "cold" if is_cold else "active"
            tending.set_tier(sql, life.memory, tier)
            if is_cold:
                vitality = gravity.vitality(idle, *terms)
                reason = f"Not needed for {idle} days; its vitality is {vitality:.2f}."
            else:
                reason = "It is pinned, or facts rest on it." if is_protected else "It was needed."
            yield Entry("cool" if is_cold else "warm", life.tier, tier, reason, life.memory)


@lru_cache(maxsize=1024)
def _days_until_cold(uses: int, utility: float, weight: float, distortion: float) -> int | None:
    days = range(_STEP_DAYS, _HORIZON_DAYS, _STEP_DAYS)
    terms = (uses, utility, weight, distortion)
    return next((idle for idle in days if gravity.vitality(idle, *terms) < gravity.COLD), None)
