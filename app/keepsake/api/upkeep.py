"""`vault.upkeep`: running, reviewing and undoing the jobs that keep facts and tiers current."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from datetime import datetime, time, timedelta

from keepsake.api.core import Core
from keepsake.errors import KeepsakeError, ModelError
from keepsake.ingest import writing
from keepsake.jobs import Job
from keepsake.metabolism import audit, consolidate, contextualize, decay, schedule, triage, undoing
from keepsake.metabolism.cycle import Cycle
from keepsake.metabolism.schedule import Scheduler
from keepsake.records import UPKEEP_JOBS, Change, Run, Schedule, Tier, UpkeepJob
from keepsake.store import memories, meta, runs, tending

# DECAY comes last, since each of the others can change a memory's vitality.
_JOBS: dict[UpkeepJob, Callable[[Cycle], bool]] = {
    "triage": triage.run,
    "consolidate": consolidate.run,
    "audit": audit.run,
    "contextualize": contextualize.run,
    "decay": decay.run,
}
# Against the clock, the quick jobs go first, so that no backlog can keep them from running.
_SCHEDULED: tuple[UpkeepJob, ...] = ("decay", "audit", "triage", "consolidate", "contextualize")
_SCHEDULE, _LAST_SCHEDULED = "upkeep.schedule", "upkeep.last"
_AUDIT_EVERY = timedelta(days=30)
_LONGEST_BUDGET_MINUTES = 24 * 60


class Upkeep:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._database = core.database

    def run(
        self, jobs: str | Iterable[str] = (), *, now: datetime | None = None, job: Job | None = None
    ) -> Run:
        """All jobs, or those named, to their end. TRIAGE precedes any that needs its queue."""
        wanted = writing.one_or_many(jobs) or UPKEEP_JOBS
        if unknown := set(wanted) - set(UPKEEP_JOBS):
            raise KeepsakeError(f"{min(unknown)!r} is not one of: {', '.join(UPKEEP_JOBS)}.")
        return self._run([name for name in _JOBS if name in wanted], now, job or Job(), "you")

    def runs(self, most: int = 50) -> list[Run]:
        with self._database.read() as sql:
            return runs.latest_first(sql, most)

    def changes(
        self,
        run: int | None = None,
        *,
        memory_id: str | None = None,
        fact_id: int | None = None,
        most: int | None = None,
    ) -> list[Change]:
        """Latest run first, and within a run those to facts first."""
        with self._database.read() as sql:
            number = memories.number_of(sql, memory_id) if memory_id else None
            run = run and runs.get(sql, run).id
            return runs.changes(sql, most or -1, run=run, memory=number, fact=fact_id)

    def undo_run(self, run: int) -> int:
        """Returns how many changes were taken back."""
        with self._database.write() as sql:
            return undoing.undo(sql, run=runs.get(sql, run).id)

    def undo_change(self, change: int) -> int:
        with self._database.write() as sql:
            if not runs.changes(sql, id=change):
                raise KeepsakeError(f"There is no change with the id {change!r}.")
            return undoing.undo(sql, id=change)

    def tiers(self) -> dict[Tier, int]:
        with self._database.read() as sql:
            return tending.tiers(sql)

    def schedule(self) -> Schedule:
        with self._database.read() as sql:
            saved = meta.setting(sql, _SCHEDULE)
        return Schedule(**saved | {"at": time.fromisoformat(saved["at"])}) if saved else Schedule()

    def set_schedule(self, wanted: Schedule) -> None:
        if not 0 < wanted.minutes <= _LONGEST_BUDGET_MINUTES:
            raise KeepsakeError(f"Upkeep may take from 1 to {_LONGEST_BUDGET_MINUTES} minutes.")
        saved = asdict(wanted) | {"at": wanted.at.replace(tzinfo=None).isoformat()}
        with self._database.write() as sql:
            meta.set_setting(sql, _SCHEDULE, saved)

    def next_run(self, now: datetime | None = None) -> datetime | None:
        """On the wall clock. In the past while a run waits for an idle moment; None if off."""
        with self._database.read() as sql:
            last = meta.setting(sql, _LAST_SCHEDULED)
        now = (now or datetime.now()).replace(tzinfo=None)
        return schedule.next_time(self.schedule(), last and datetime.fromisoformat(last), now)

    def keep_schedule(
        self, is_idle: Callable[[], bool] = lambda: True, make_job: Callable[[], Job] = Job
    ) -> Scheduler:
        """Until the result is closed. `is_idle` says whether the person is away."""

        def due_minutes() -> float | None:
            due = self.next_run()
            return self.schedule().minutes if due and due <= datetime.now() else None

        def run(job: Job) -> None:
            with self._database.read() as sql:
                audited = runs.last_finished(sql, "audit")
            too_soon = audited and abs(datetime.now().astimezone() - audited) < _AUDIT_EVERY
            names = [name for name in _SCHEDULED if name != "audit" or not too_soon]
            self._run(names, None, job, "schedule")

        def note_done() -> None:
            with self._database.write() as sql:
                meta.set_setting(sql, _LAST_SCHEDULED, datetime.now().isoformat())

        return Scheduler(
            due_minutes, run, note_done, lambda: is_idle() and schedule.machine_is_idle(), make_job
        )

    def _run(self, names: list[UpkeepJob], now: datetime | None, job: Job, started_by: str) -> Run:
        with self._database.turn("upkeep", job):
            cycle = self._core.facts.begin_cycle(now, job, started_by)
            if "triage" not in names and {"consolidate", "contextualize"} & set(names):
                names = ["triage", *names]
            for name in names:
                try:
                    if _JOBS[name](cycle):
                        with self._database.write() as sql:
                            runs.note_finished(sql, cycle.run, name)
                except ModelError as error:
                    job.notice(f"{error} The rest of {name.upper()} waits for the next run.")
        with self._database.read() as sql:
            return runs.get(sql, cycle.run)
