"""Running upkeep by itself: once a day at the person's time, or as soon after as they are away."""

import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta

from keepsake.errors import Cancelled, KeepsakeError
from keepsake.jobs import Job
from keepsake.records import Schedule

_TICK_SECONDS = 60
_BUSY_PERCENT = 50
_LOW_BATTERY_PERCENT = 40


def next_time(schedule: Schedule, last: datetime | None, now: datetime) -> datetime | None:
    """In the past if a run is due. However many were missed, that is one."""
    if not schedule.enabled:
        return None
    # By the wall clock, so that a change to summer time neither skips nor repeats a run.
    latest = datetime.combine(now.date(), schedule.at)
    latest -= timedelta(days=latest > now)
    # A run far in the future was timed by a wrong clock.
    is_done = last is not None and latest <= last <= now + timedelta(days=1)
    return latest + timedelta(days=is_done)


def machine_is_idle() -> bool:
    import psutil

    battery = psutil.sensors_battery()
    is_low = battery and not battery.power_plugged and battery.percent < _LOW_BATTERY_PERCENT
    return not is_low and psutil.cpu_percent(interval=1) < _BUSY_PERCENT


class Scheduler:
    """APScheduler does not notice sleep, so it only ticks, and the vault says what is due."""

    def __init__(
        self,
        due_minutes: Callable[[], float | None],
        run: Callable[[Job], object],
        note_done: Callable[[], None],
        is_idle: Callable[[], bool],
        make_job: Callable[[], Job],
    ) -> None:
        from apscheduler.schedulers.background import BackgroundScheduler

        self._due_minutes, self._run, self._note_done = due_minutes, run, note_done
        self._is_idle, self._make_job = is_idle, make_job
        self._job = Job()
        self._closed = False
        self._ticker = BackgroundScheduler(timezone="UTC")
        self._ticker.add_job(self.tick, "interval", seconds=_TICK_SECONDS, misfire_grace_time=None)
        self._ticker.start()

    def tick(self) -> None:
        job = self._job = self._make_job()
        try:
            if (minutes := self._due_minutes()) and self._is_idle() and not self._closed:
                self._run_within(minutes, job)
        except Cancelled:
            return
        except KeepsakeError as error:
            job.notice(f"Upkeep failed. {error}")
            with suppress(KeepsakeError):
                self._note_done()

    def give_way(self) -> None:
        """Stops a run, which goes on when the person is next away."""
        self._job.cancel()

    def close(self) -> None:
        self._closed = True
        self.give_way()
        if self._ticker.running:
            self._ticker.shutdown()

    def _run_within(self, minutes: float, job: Job) -> None:
        spent = threading.Event()

        def stop() -> None:
            spent.set()
            job.cancel()

        budget = threading.Timer(60 * minutes, stop)
        budget.start()
        try:
            self._run(job)
        except Cancelled:
            if not spent.is_set():
                raise
        finally:
            budget.cancel()
        self._note_done()
