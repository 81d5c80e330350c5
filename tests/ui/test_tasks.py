import threading

import pytest
from PySide6.QtCore import QObject
from shiboken6 import delete

from keepsake.jobs import Job
from keepsake.ui.tasks import Lane, LatestRead, Tasks


@pytest.fixture
def tasks(qapp):
    tasks = Tasks()
    yield tasks
    tasks.shut_down(lambda: None, patience=5)


def test_work_runs_elsewhere_and_its_result_comes_back_here(qtbot, tasks):
    seen = []
    tasks.run(
        Lane.READ,
        tasks,
        threading.get_ident,
        lambda there: seen.extend([there, threading.get_ident()]),
    )
    qtbot.waitUntil(lambda: tasks.idle)
    assert seen[0] != seen[1] == threading.get_ident()


def test_a_result_for_a_deleted_owner_is_dropped(qtbot, tasks):
    owner, seen = QObject(), []
    tasks.run(Lane.READ, owner, lambda: 1, seen.append)
    delete(owner)
    qtbot.waitUntil(lambda: tasks.idle)
    assert seen == []


def test_a_slow_old_read_never_overwrites_a_newer_one(qtbot, tasks):
    started, release, seen = threading.Event(), threading.Event(), []
    read = LatestRead(tasks, tasks)
    read.run(lambda: (started.set(), release.wait()), seen.append)
    started.wait()
    read.run(lambda: "new", seen.append)
    qtbot.waitUntil(lambda: seen == ["new"])
    release.set()
    qtbot.waitUntil(lambda: tasks.idle)
    assert seen == ["new"]


def test_an_unexpected_error_is_reported(qtbot, tasks):
    with qtbot.waitSignal(tasks.failed) as failure:
        tasks.run(Lane.WRITE, tasks, lambda: 1 / 0)
    assert "ZeroDivisionError" in failure.args[0]


def test_only_the_latest_of_a_burst_of_progress_is_shown(qtbot, tasks):
    seen = []
    job = tasks.job(tasks, seen.append, seen.append)
    tasks.run(Lane.IMPORT, tasks, lambda: [job.report("Reading", n) for n in range(500)]).result()
    qtbot.waitUntil(lambda: tasks.idle)
    assert [progress.done for progress in seen] == [499]


def test_shutting_down_finishes_writes_and_gives_up_on_stuck_work(qapp):
    tasks, job, order = Tasks(), Job(), []
    started, release = threading.Event(), threading.Event()
    tasks.run(Lane.BACKGROUND, tasks, lambda: (started.set(), release.wait()), job=job)
    started.wait()
    for number in range(3):
        tasks.run(Lane.WRITE, tasks, lambda number=number: order.append(number))
    clean = tasks.shut_down(lambda: order.append("closed"), patience=0.3)
    release.set()
    assert (clean, job.cancelled, order) == (False, True, [0, 1, 2, "closed"])


def test_the_log_of_an_unexpected_error_quotes_nothing(qtbot, tasks, caplog):
    def fail(text):
        try:
            int(text)
        except ValueError as error:
            raise KeyError(text) from error

    memory = "The safe is behind the xylophone."
    with qtbot.waitSignal(tasks.failed):
        tasks.run(Lane.WRITE, tasks, lambda: fail(memory))
    assert "KeyError" in caplog.text
    assert "in fail" in caplog.text
    assert "xylophone" not in caplog.text
