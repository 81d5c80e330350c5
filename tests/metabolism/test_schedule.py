from contextlib import closing
from datetime import datetime, timedelta
from types import SimpleNamespace

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake import Job, KeepsakeError
from keepsake.errors import ModelError
from keepsake.metabolism import schedule, triage
from keepsake.records import UPKEEP_JOBS, Schedule
from keepsake.store import meta
from tests.metabolism.lives import LONG, REPORT, mine, note, tell

moments = st.datetimes(datetime(2020, 1, 1), datetime(2030, 1, 1))


@pytest.fixture
def person():
    return SimpleNamespace(away=True, notices=[])


@pytest.fixture
def scheduler(vault, person, monkeypatch):
    monkeypatch.setattr(schedule, "machine_is_idle", lambda: True)
    tell(vault, note(0, "I live in Leeds."), note(1, REPORT), note(2, REPORT), note(3, LONG))
    started = vault.upkeep.keep_schedule(
        lambda: person.away, lambda: Job(on_notice=person.notices.append)
    )
    with closing(started):
        yield started


def sleep_for(vault, days):
    with vault._database.write() as sql:
        meta.set_setting(sql, "upkeep.last", (datetime.now() - timedelta(days)).isoformat())


def is_due(vault):
    return vault.upkeep.next_run() <= datetime.now()


def when_next_read(model, action):
    def read(sentence, grammar, job):
        del model.extract
        action(job)
        return model.extract(sentence, grammar, job)

    model.extract = read


@given(st.times(), moments, st.integers(1, 400))
def test_however_many_runs_were_missed_one_is_due(at, now, days):
    plan = Schedule(at=at)
    assert schedule.next_time(plan, now - timedelta(days), now) <= now
    following = schedule.next_time(plan, now, now)
    assert now < following <= now + timedelta(1)
    assert following.time() == at
    assert schedule.next_time(plan, now, following) == following


@given(moments)
def test_a_clock_that_was_far_ahead_does_not_stop_upkeep(now):
    assert schedule.next_time(Schedule(), now + timedelta(400), now) <= now


def test_a_run_missed_during_sleep_happens_once_and_audit_joins_in_monthly(vault, scheduler):
    for _ in range(2):
        sleep_for(vault, 5)
        scheduler.tick()
        scheduler.tick()
    assert [
        (run.started_by, set(UPKEEP_JOBS) - set(run.finished)) for run in vault.upkeep.runs()
    ] == [
        ("schedule", {"audit"}),
        ("schedule", set()),
    ]
    vault.upkeep.run("audit", now=datetime.now() - timedelta(31))
    sleep_for(vault, 1)
    scheduler.tick()
    assert "audit" in vault.upkeep.runs()[0].finished


@pytest.mark.parametrize("hindrance", ["person", "machine", "off"])
def test_it_waits(vault, scheduler, person, monkeypatch, hindrance):
    person.away = hindrance != "person"
    monkeypatch.setattr(schedule, "machine_is_idle", lambda: hindrance != "machine")
    vault.upkeep.set_schedule(Schedule(enabled=hindrance != "off"))
    scheduler.tick()
    assert vault.upkeep.runs() == []


@pytest.mark.parametrize(
    ("load", "battery", "idle"),
    [(5, None, True), (90, None, False), (5, (10, False), False), (5, (10, True), True)],
)
def test_a_busy_processor_or_a_low_battery_is_not_idle(monkeypatch, load, battery, idle):
    reading = battery and SimpleNamespace(percent=battery[0], power_plugged=battery[1])
    monkeypatch.setattr(psutil, "sensors_battery", lambda: reading)
    monkeypatch.setattr(psutil, "cpu_percent", lambda interval: load)
    assert schedule.machine_is_idle() == idle


def test_a_run_that_spends_its_budget_goes_on_the_next_day(vault, scheduler, model):
    vault.upkeep.set_schedule(Schedule(minutes=0.002))
    when_next_read(model, lambda job: job.wait(20))
    scheduler.tick()
    assert (mine(vault), is_due(vault)) == ({}, False)
    vault.upkeep.set_schedule(Schedule())
    model.__dict__.pop("extract", None)
    sleep_for(vault, 1)
    scheduler.tick()
    assert mine(vault) == {"Leeds": "current"}


def test_a_run_that_gives_way_goes_on_at_the_next_idle_moment(vault, scheduler, model):
    when_next_read(model, lambda job: scheduler.give_way())
    scheduler.tick()
    assert (mine(vault), is_due(vault)) == ({}, True)
    scheduler.tick()
    assert (mine(vault), is_due(vault)) == ({"Leeds": "current"}, False)


def test_without_a_chat_model_it_loads_none_and_runs_the_other_jobs(vault, scheduler, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(vault.models, "ready", lambda role: False)
        patch.setattr(vault.models, "chat", lambda job: pytest.fail("It would be downloaded."))
        scheduler.tick()
    assert set(vault.upkeep.runs()[0].finished) == {"triage", "decay", "audit"}
    assert (vault.upkeep.tiers()["buffer"], is_due(vault)) == (1, False)
    vault.upkeep.run()
    assert (vault.upkeep.tiers()["buffer"], mine(vault)) == (0, {"Leeds": "current"})


def test_a_model_that_fails_holds_up_only_its_own_job(vault, scheduler, model, person):
    def fail(job):
        raise ModelError("Out of memory.")

    when_next_read(model, fail)
    scheduler.tick()
    assert set(UPKEEP_JOBS) - set(vault.upkeep.runs()[0].finished) == {"consolidate"}
    assert person.notices == ["Out of memory. The rest of CONSOLIDATE waits for the next run."]


def test_a_failure_is_told_once_and_not_every_minute(vault, scheduler, person, monkeypatch):
    def fail(*_):
        raise KeepsakeError("The disk is full.")

    monkeypatch.setattr(triage, "look_at", fail)
    scheduler.tick()
    scheduler.tick()
    assert person.notices == ["Upkeep failed. The disk is full."]


@pytest.mark.parametrize("minutes", [0, -1, 1441, float("nan")])
def test_an_impossible_budget_is_refused(vault, minutes):
    with pytest.raises(KeepsakeError, match="minutes"):
        vault.upkeep.set_schedule(Schedule(minutes=minutes))
    assert vault.upkeep.schedule() == Schedule()
