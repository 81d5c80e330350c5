import threading
import time

import pytest
from PySide6.QtWidgets import QLabel

from keepsake import Vault
from keepsake.errors import ModelError
from keepsake.ui import wording
from tests.ui.conftest import LIFE

FRENCH = [
    "La clé de secours est chez Odile, au numéro quatorze, derrière la boulangerie.",
    "Nous avons mangé des crêpes dans un petit restaurant près du port de Vannes.",
    "Le plombier viendra mardi matin pour réparer la chaudière de la cuisine.",
]


def record_calls(monkeypatch, target, name):
    calls = []
    monkeypatch.setattr(target, name, lambda *arguments, **_: calls.append(arguments))
    return calls


@pytest.fixture
def held(life, monkeypatch):
    """Indexing that lasts until it is cancelled or `held.finish` is set. Holds each one's job."""

    class Jobs(list):
        finish = threading.Event()

    jobs, index = Jobs(), life.index

    def slowly(job):
        jobs.append(job)
        job.report("Indexing by meaning", 1, 3)
        while not jobs.finish.is_set():
            job.raise_if_cancelled()
            time.sleep(0.01)
        index(job)

    monkeypatch.setattr(life, "index", slowly)
    yield jobs
    jobs.finish.set()


@pytest.fixture
def offered(launch, vault, jsonl):
    ui = launch(vault)
    ui.shell.importer.start([str(jsonl(*FRENCH))])
    ui.settle()
    assert ui.shell.embedder_offer.isVisible()
    return ui


@pytest.mark.parametrize("missing", [None, "chat", "embedder", "reranker"])
def test_warms_up_only_when_every_model_is_here(launch, life, monkeypatch, missing):
    monkeypatch.setattr(life.models, "ready", lambda role: role != missing)
    warmed = record_calls(monkeypatch, life, "warm")
    loaded = record_calls(monkeypatch, life.models, "load")
    launch(life).settle()
    assert [use for use, _ in warmed] == ([] if missing else ["chat"])
    assert not {("chat",), (missing,)} & set(loaded)


@pytest.mark.parametrize(
    ("has_memories", "has_topics", "expected"),
    [(True, False, 1), (True, True, 0), (False, False, 0)],
)
def test_an_indexed_vault_is_indexed_once_only_if_it_lacks_topics(
    launch, vault, jsonl, monkeypatch, has_memories, has_topics, expected
):
    if has_memories:
        vault.import_paths([jsonl(*LIFE)])
    if not has_topics:
        monkeypatch.setattr(vault.topics, "children", lambda parent=None: [])
    calls = record_calls(monkeypatch, vault, "index")
    ui = launch(vault)
    ui.settle()
    ui.shell.workspace.changed.emit()
    ui.settle()
    assert len(calls) == expected


def test_indexing_gives_way_to_a_reply_and_goes_on_after_it(launch, life, held, jsonl, monkeypatch):
    answer, send = threading.Event(), life.chats.send
    monkeypatch.setattr(life.chats, "send", lambda *a, **k: answer.wait(20) and send(*a, **k))
    ui = launch(life)
    ui.until(ui.shell.indexer.strip.isVisible)
    ui.say("Who has the spare key?", settle=False)
    ui.until(ui.shell.indexer.strip.isHidden)
    # Nor does the end of an import start it again.
    with ui.qtbot.waitSignal(ui.shell.importer.finished):
        ui.shell.importer.start([str(jsonl("Bulbs go in by October.", name="more.jsonl"))])
    ui.qtbot.wait(100)
    assert [job.cancelled for job in held] == [True]
    answer.set()
    ui.until(lambda: len(held) == 2)
    held.finish.set()
    ui.settle()
    assert life.unindexed() == 0


def test_indexing_goes_on_after_a_reply_that_failed(launch, life, held, monkeypatch):
    def offline(*_, **__):
        raise ModelError("No connection.")

    monkeypatch.setattr(life.chats, "send", offline)
    ui = launch(life)
    ui.until(lambda: held)
    ui.say("Who has the spare key?", settle=False)
    ui.until(lambda: len(held) == 2)
    assert [job.cancelled for job in held] == [True, False]


def test_another_embedder_is_indexed_with_progress_while_search_goes_on(launch, life, held):
    ui = launch(life)
    ui.until(lambda: held)
    ui.click("settings", settle=False)
    section = ui.shell.settings.embedder
    ui.until(lambda: section.options.buttons)
    *_, model = life.embedders.all()
    remarks = [label.text() for label in section.findChildren(QLabel)]
    assert f"Many languages · {wording.size(model.download_bytes)} download" in remarks

    section.options.buttons[model.name].click()
    ui.until(lambda: len(held) == 2 and ui.shell.indexer.strip.isVisible())
    assert (held[0].cancelled, life.unindexed()) == (True, len(LIFE))
    ui.click("memories", settle=False)
    ui.type(ui.shell.memories.search, "boiler")
    ui.until(lambda: ui.listed() == [LIFE[1]["text"]])
    held.finish.set()
    ui.settle()
    assert (life.models.embedder_name, life.unindexed()) == (model.name, 0)


def test_an_english_import_brings_no_offer(ui, jsonl):
    ui.shell.importer.start([str(jsonl("The bulbs are in the shed.", name="more.jsonl"))])
    ui.settle()
    assert ui.shell.embedder_offer.isHidden()


def test_the_offered_embedder_can_be_accepted(offered, vault):
    offered.click(offered.shell.embedder_offer.button)
    (model,) = (each for each in vault.embedders.all() if each.selected)
    assert (model.multilingual, vault.unindexed()) == (True, 0)
    assert offered.shell.embedder_offer.isHidden()


def test_a_declined_offer_is_not_made_again(offered, launch, vault, jsonl):
    offered.click("decline")
    assert offered.shell.embedder_offer.isHidden()
    ui = launch(Vault(vault.folder, models=vault.models))
    ui.shell.importer.start([str(jsonl(*FRENCH))])
    ui.settle()
    assert vault.embedders.suggestion()
    assert ui.shell.embedder_offer.isHidden()


def test_warming_up_does_not_wait_for_the_picture_and_speech_models(launch, life, monkeypatch):
    monkeypatch.setattr(life.models, "ready", lambda role: role not in ("captions", "speech"))
    warmed = record_calls(monkeypatch, life, "warm")
    launch(life).settle()
    assert len(warmed) == 1
