import threading

import pytest

from keepsake import Vault
from keepsake.errors import ModelError
from keepsake.models import Caption
from keepsake.records import STAGES
from keepsake.ui import indexer
from tests.ui.media import photo


class Turnstile:
    """A captioner that finishes a picture only when it is let through."""

    def __init__(self):
        self.jobs = []
        self.passes = threading.Semaphore(0)

    def describe(self, image, job):
        self.jobs.append(job)
        while not self.passes.acquire(timeout=0.01):
            job.raise_if_cancelled()
        return Caption("A lighthouse.")


@pytest.fixture
def roll(tmp_path):
    for day in (1, 2, 3):
        photo(tmp_path / "roll" / f"IMG_000{day}.jpg", day=day)
    return tmp_path / "roll"


@pytest.fixture
def captioner(vault):
    vault.models.senses["captions"] = Turnstile()
    return vault.models.captioner()


@pytest.fixture
def busy(launch, vault, roll, captioner):
    """The window, while the first of three photos is being described."""
    ui = launch(vault)
    ui.shell.importer.start([str(roll)])
    ui.until(lambda: ui.shell.enricher.strip.step.text() == "Describing pictures")
    ui.until(lambda: captioner.jobs)
    return ui


def captions(vault):
    return [memory.summary for memory in vault.memories.all()]


def test_an_import_ends_at_once_and_the_queue_follows(busy, vault, captioner):
    strip = busy.shell.enricher.strip
    assert busy.shell.toast.label.text() == "Added 3 memories"
    assert strip.amount.text() == "1 of 6"
    assert strip.time_left.text().endswith("left")
    captioner.passes.release(3)
    busy.settle()
    assert (captions(vault), strip.isHidden()) == (["A lighthouse."] * 3, True)


def test_a_caption_is_indexed_and_shown_while_the_queue_goes_on(busy, vault, captioner):
    page = busy.shell.memories
    busy.until(lambda: len(page.list.rows.ids) == 3)
    page.list.selectRow(0)
    busy.until(lambda: page.detail.waiting.text() == "Waiting to be described")
    page.detail.form.title.setText("Half typed")
    captioner.passes.release()
    busy.until(lambda: page.detail.form.summary.value() == "A lighthouse.")
    busy.until(lambda: vault.unindexed() == 0)
    assert vault.enrichment.backlog().waiting["captions"] == 2
    assert page.list.currentIndex().row() == 0
    assert page.detail.form.unsaved() == {"title": "Half typed"}


def test_a_pause_lasts_until_it_is_lifted_even_after_closing(busy, launch, vault, captioner):
    busy.click("pauseQueue")
    assert busy.shell.enricher.strip.step.text().endswith("paused")
    ui = launch(Vault(vault.folder, models=vault.models))
    ui.settle()
    assert (ui.shell.enricher.button.accessibleName(), len(captioner.jobs)) == ("Resume", 1)
    captioner.passes.release(3)
    ui.click("pauseQueue")
    assert all(captions(vault))


def test_it_gives_way_to_a_reply_and_keeps_its_place(busy, vault, captioner, monkeypatch):
    answer, send = threading.Event(), vault.chats.send
    monkeypatch.setattr(vault.chats, "send", lambda *a, **k: answer.wait(20) and send(*a, **k))
    busy.click("chat", settle=False)
    busy.say("Hello", settle=False)
    busy.qtbot.wait(100)
    assert [job.cancelled for job in captioner.jobs] == [True]
    answer.set()
    strip = busy.shell.enricher.strip
    busy.until(lambda: strip.step.text() == "Describing pictures")
    assert strip.amount.text() == "1 of 6"


def test_it_gives_way_to_a_long_run_of_indexing(busy, vault, captioner):
    for number in range(indexer.LONG_RUN):
        vault.remember(f"Line {number}")
    busy.until(lambda: len(captioner.jobs) == 2)
    assert (captioner.jobs[0].cancelled, vault.unindexed()) == (True, 0)


def test_an_empty_queue_writes_nothing(busy, vault, captioner):
    captioner.passes.release(3)
    busy.settle()
    busy.shell.workspace.changed.emit()
    busy.settle()
    version = vault.version()
    busy.shell.workspace.changed.emit()
    busy.settle()
    assert vault.version() == version


def test_a_model_that_cannot_be_had_is_said_once(launch, vault, roll, monkeypatch):
    attempts = []

    def offline(job):
        attempts.append(job)
        raise ModelError("No connection.")

    vault.import_paths(roll, defer=STAGES)
    with monkeypatch.context() as patch:
        patch.setattr(vault.models, "captioner", offline)
        ui = launch(vault)
        ui.settle()
        ui.shell.workspace.changed.emit()
        ui.settle()
    assert (len(attempts), vault.enrichment.backlog().waiting) == (1, {"captions": 3})
    assert "No connection." in ui.shell.toast.label.text()
    assert ui.shell.enricher.button.accessibleName() == "Try again"
    ui.click("pauseQueue")
    assert all(captions(vault))


def test_a_file_that_fails_is_listed_with_its_cause(launch, vault, roll):
    vault.import_paths(roll, defer=STAGES)
    vault.models.captioner().enqueue(ValueError("odd pixels"))
    ui = launch(vault)
    ui.settle()
    assert ui.shell.toast.label.text().startswith("1 file could not")
    ui.click(ui.shell.toast.button)
    card = ui.shell.sources.cards[str(roll)]
    ui.click(card.why)
    assert "odd pixels" in card.problems.toPlainText()


def test_originals_that_are_away_are_taken_up_when_they_return(launch, vault, roll, tmp_path):
    vault.import_paths(roll, defer=STAGES)
    unplugged = roll.rename(tmp_path / "unplugged")
    ui = launch(vault)
    ui.settle()
    ui.click("sources")
    page = ui.shell.sources
    assert page.away.label.text().startswith("3 originals cannot be found")
    assert page.cards[str(roll)].badge.text() == "Missing"
    unplugged.rename(roll)
    ui.click(page.away.button)
    assert (all(captions(vault)), page.away.isHidden()) == (True, True)
