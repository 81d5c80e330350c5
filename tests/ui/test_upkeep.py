import threading
from datetime import time

import pytest
from PySide6.QtCore import Qt, QTime
from PySide6.QtTest import QTest

from keepsake import KeepsakeError
from keepsake.errors import ModelError
from keepsake.records import Schedule
from keepsake.ui.upkeep import caretaker
from keepsake.ui.upkeep.runs import CHANGES_AT_A_TIME, ChangeView
from tests.ui.driver import HOSTILE
from tests.ui.test_hostile_text import assert_inert


@pytest.fixture
def schedulers(moved, monkeypatch):
    """Those that the window starts."""
    started, keep = [], moved.upkeep.keep_schedule

    def keep_schedule(*arguments):
        assert threading.current_thread() is not threading.main_thread()
        started.append(keep(*arguments))
        return started[-1]

    monkeypatch.setattr(moved.upkeep, "keep_schedule", keep_schedule)
    monkeypatch.setattr("keepsake.metabolism.schedule.machine_is_idle", lambda: True)
    return started


@pytest.fixture
def ui(launch, moved, schedulers):
    driver = launch(moved)
    driver.click("upkeep")
    driver.until(lambda: schedulers)
    return driver


@pytest.fixture
def reading(moved, monkeypatch):
    """Set when upkeep reaches the model, which the first time reads until it is stopped."""
    began, model = threading.Event(), moved.models.language_model
    generate = model.generate

    def slowly(messages, *, job, **options):
        if not began.is_set():
            began.set()
            job.wait(20)
        return generate(messages, job=job, **options)

    monkeypatch.setattr(model, "generate", slowly)
    return began


def mine(vault):
    return {fact.value: fact.status for fact in vault.facts.all() if fact.subject == "me"}


def review(ui):
    ui.click("runUpkeep")
    ui.click("review")
    return ui.visible(ChangeView)


def test_run_now_fills_the_page(ui):
    page = ui.shell.upkeep
    assert (page.last.text(), page.next.text()) == ("Never", "When you are next away")
    assert page.tiers.counts["buffer"].text() == "3"
    told = {(view.title.text(), view.difference.text()) for view in review(ui)}
    assert ("Learned · My home", "Porto (current, from 1 June 2024, 1 source)") in told
    assert ("Read · I moved to Porto.", "New  →  Active") in told
    assert any(text.startswith("Leeds (past, ") for _, text in told)
    assert "6 changes" in page.last.text()
    assert [page.tiers.counts[tier].text() for tier in ("buffer", "active")] == ["0", "3"]
    assert page.run.text() == "Run now"
    assert not page.progress.isVisible()


def test_one_change_can_be_undone(ui, moved):
    (change,) = (view for view in review(ui) if "Ana's home" in view.title.text())
    ui.click("undoChange", change)
    assert {fact.subject for fact in moved.facts.all()} == {"me"}
    assert ui.texts(ui.shell.upkeep).count("Undone") == 1


def test_undoing_a_run_asks_first(ui, moved):
    ui.click("runUpkeep")
    ui.click("undoRun")
    assert moved.facts.all()
    ui.click("confirm", ui.dialog())
    assert moved.facts.all() == []
    (card,) = ui.shell.upkeep.runs.views.values()
    assert card.undo.isHidden()


def test_changes_come_a_page_at_a_time_and_stay_text(ui, moved, jsonl):
    moved.import_paths([jsonl(*(f"{HOSTILE} {n}" for n in range(34)), name="more.jsonl")])
    assert len(review(ui)) == CHANGES_AT_A_TIME
    (card,) = ui.shell.upkeep.runs.views.values()
    ui.click(card.changes.more)
    assert len(ui.visible(ChangeView)) == 40
    assert card.changes.more.isHidden()
    assert f"Read · {HOSTILE} 0" in ui.texts()
    assert_inert(ui.window)


@pytest.mark.parametrize(("choice", "home"), [("keep", "Porto"), ("use", "Madrid")])
def test_a_conflict_is_settled_either_way(ui, moved, jsonl, choice, home):
    rival = {"text": "I live in Madrid.", "author": "me", "time": "2024-06-01T18:00:00"}
    moved.import_paths([jsonl(rival, name="rival.jsonl")])
    ui.click("runUpkeep")
    assert {"1 conflict to settle", "“I moved to Porto.”", "“I live in Madrid.”"} <= {*ui.texts()}
    ui.click(choice)
    assert [value for value, status in mine(moved).items() if status == "current"] == [home]
    assert not ui.shell.upkeep.conflicts.isVisible()
    assert "archived" not in mine(moved).values()


def test_the_schedule_is_saved_as_it_is_changed(ui, moved):
    form = ui.shell.upkeep.schedule
    form.at.setTime(QTime(22, 15))
    form.minutes.setValue(45)
    ui.settle()
    assert moved.upkeep.schedule() == Schedule(True, time(22, 15), 45)
    ui.click(form.enabled)
    assert not moved.upkeep.schedule().enabled
    assert ui.shell.upkeep.next.text() == "Only when you ask"


def test_stop_ends_a_run(ui, moved, reading):
    ui.click("runUpkeep", settle=False)
    ui.until(lambda: reading.is_set() and "Reading for facts" in ui.texts(ui.shell.upkeep))
    assert ui.shell.upkeep.run.text() == "Stop"
    ui.click("runUpkeep")
    assert (mine(moved), len(moved.upkeep.runs())) == ({}, 1)
    assert not ui.shell.caretaker.strip.isVisible()


def test_a_run_gives_way_to_chat_and_goes_on(ui, moved, reading):
    ui.click("runUpkeep", settle=False)
    ui.until(reading.is_set)
    ui.click("chat", settle=False)
    ui.say("Hello")
    assert mine(moved) == {"Leeds": "superseded", "Porto": "current"}
    assert ["consolidate" in run.finished for run in moved.upkeep.runs()] == [True, False]


def test_a_failure_is_shown_and_can_be_tried_again(ui, moved, monkeypatch):
    def fail(job):
        raise KeepsakeError("The disk is full.")

    with monkeypatch.context() as broken:
        broken.setattr(moved.upkeep, "run", fail)
        ui.click("runUpkeep")
    assert ui.shell.upkeep.notice.label.text() == "Upkeep failed. The disk is full."
    ui.click("runUpkeep")
    assert mine(moved)


def test_a_run_without_its_model_does_not_claim_to_have_finished(ui, moved, monkeypatch):
    def fail(job):
        raise ModelError("The model is damaged.")

    monkeypatch.setattr(moved.models, "chat", fail)
    ui.click("runUpkeep")
    assert ui.shell.toast.label.text() == "Upkeep could not finish every job."
    assert ui.shell.upkeep.notice.label.text().startswith("The model is damaged.")


def test_runs_that_change_nothing_are_not_listed(ui):
    ui.click("runUpkeep")
    ui.click("runUpkeep")
    assert ui.shell.upkeep.last.text().endswith("No changes")
    assert len(ui.shell.upkeep.runs.views) == 1


def test_the_schedule_starts_by_itself_gives_way_to_chat_and_goes_on(
    launch, moved, schedulers, reading, monkeypatch
):
    monkeypatch.setattr("keepsake.metabolism.schedule._TICK_SECONDS", 0.05)
    ui = launch(moved)
    monkeypatch.setattr(caretaker, "AWAY_SECONDS", 0)
    ui.until(reading.is_set)
    ui.say("Hello")
    assert len(ui.shell.chat.transcript.views) == 1
    ui.click("upkeep")
    ui.until(lambda: " at 03:00" in ui.shell.upkeep.next.text())
    assert mine(moved) == {"Leeds": "superseded", "Porto": "current"}
    runs = [(run.started_by, "consolidate" in run.finished) for run in moved.upkeep.runs()]
    assert runs == [("schedule", True), ("schedule", False)]


def test_the_schedule_waits_until_the_person_is_away(ui, moved, schedulers, monkeypatch):
    (scheduler,) = schedulers
    scheduler.tick()
    assert moved.upkeep.runs() == []
    monkeypatch.setattr(caretaker, "AWAY_SECONDS", 0)
    ui.shell.importer.started.emit()
    scheduler.tick()
    assert moved.upkeep.runs() == []
    ui.shell.importer.finished.emit()
    scheduler.tick()
    assert [run.started_by for run in moved.upkeep.runs()] == ["schedule"]


def test_a_key_stops_a_scheduled_run(ui, moved, schedulers, reading, monkeypatch):
    monkeypatch.setattr(caretaker, "AWAY_SECONDS", 0)
    ticking = threading.Thread(target=schedulers[0].tick)
    ticking.start()
    ui.until(lambda: reading.is_set() and ui.shell.caretaker.strip.isVisible())
    QTest.keyClick(ui.window.windowHandle(), Qt.Key.Key_A)
    ticking.join()
    assert mine(moved) == {}
    assert not ui.shell.caretaker.strip.isVisible()


def test_the_schedule_ends_with_its_vault(ui, moved, schedulers, monkeypatch):
    monkeypatch.setattr("keepsake.vault.Models", lambda: moved.models)
    ui.shell.sample_requested.emit()
    ui.settle()
    assert ui.vault.is_demo
    assert not schedulers[0]._ticker.running


def test_a_memory_shows_its_mark_tier_and_digest(ui, moved, jsonl):
    text = "The garden show opens in May with roses. " * 80 + "Click to unsubscribe."
    mail = {"text": text, "kind": "email", "author": "Shop", "time": "2020-01-01T09:00:00"}
    moved.import_paths([jsonl(mail, text.replace("unsubscribe", "book"), name="long.jsonl")])
    moved.models.language_model.enqueue("The garden show opens in May.")
    moved.upkeep.run()
    moved.upkeep.run(now=moved.upkeep.runs()[0].time.replace(year=2090))
    long = {memory.kind: memory for memory in moved.memories.all() if "garden" in memory.text}
    assert "Email · Bulk mail · Cold" in ui.texts(ui.cite(long["email"]))
    assert "In short: The garden show opens in May." in ui.texts(ui.cite(long["note"]))
