import subprocess
import sys

import pytest
from PySide6.QtWidgets import QAbstractButton, QAbstractSpinBox, QLineEdit, QPushButton, QWidget

from keepsake.records import Progress
from keepsake.ui.sidebar import PLACES


@pytest.fixture
def first_run(launch, vault, fake_models):
    return launch(vault)


def test_an_empty_vault_welcomes_and_lets_you_just_chat(first_run):
    assert first_run.shell.welcome.isVisible()
    first_run.click("justChat")
    assert first_run.shell.chat.composer.box.hasFocus()


def test_a_vault_with_memories_opens_on_chat(ui):
    assert ui.shell.chat.isVisible()
    assert ui.visible(QWidget, "demoBanner") == []


def test_the_sample_life_is_a_separate_vault_with_a_way_back(first_run, vault):
    ui = first_run
    ui.click("trySample")
    sample = ui.vault
    assert sample.is_demo
    assert sample.folder.parent == vault.folder.parent
    assert ui.visible(QWidget, "demoBanner")

    vault.models.language_model.enqueue("A neighbour has it.")
    ui.click(ui.visible(QPushButton, "sampleQuestion")[0])
    assert ui.shell.chat.transcript.views[0].turn.answer.question == sample.sample_questions[0]

    ui.click("leaveSample")
    assert (ui.vault.folder, ui.vault.memories.count()) == (vault.folder, 0)


def test_importing_into_the_sample_life_asks_first(first_run, jsonl):
    ui = first_run
    ui.click("trySample")
    before = ui.vault.memories.count()
    ui.shell.importer.start([str(jsonl("My own secret."))])
    ui.click("cancel", ui.dialog())
    assert ui.vault.memories.count() == before


@pytest.mark.parametrize("place", PLACES)
def test_every_control_has_a_name_and_fits_the_smallest_window(ui, place):
    ui.click(place)
    if place == "memories":
        ui.open_row(0)
    assert all(each.accessibleName() or each.text() for each in ui.visible(QAbstractButton))
    for field in ui.visible(QLineEdit):
        is_part = isinstance(field.parent(), QAbstractSpinBox)
        assert (field.parent() if is_part else field).accessibleName()
    assert ui.shell.minimumSizeHint().width() <= ui.window.minimumWidth()
    assert ui.shell.minimumSizeHint().height() <= ui.window.minimumHeight()


def test_a_low_window_does_not_squash_the_work_in_progress(ui):
    shell = ui.shell
    strips = [each.strip for each in (shell.importer, shell.caretaker, shell.auditor)]
    for strip in strips:
        strip.report(Progress("A step with a name that needs two lines", 1, 3, seconds_left=90))
    ui.window.resize(ui.window.minimumSize())
    ui.until(lambda: all(each.height() >= each.heightForWidth(each.width()) for each in strips))
    assert shell.height() == ui.window.minimumHeight()


def test_the_program_exits_even_while_a_model_is_loading():
    program = """
import threading, time
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from keepsake import Vault, ui
from keepsake.models import Models

with Vault() as vault:
    vault.remember("It is not the first run.")
Models.ready = lambda self, role: True
Models.load = lambda self, role, job: (loading.set(), time.sleep(600))
close = Vault.close
Vault.close = lambda self: (close(self), print("closed", flush=True))
app, loading, timer = QApplication(), threading.Event(), QTimer(interval=50)
timer.timeout.connect(lambda: loading.is_set() and app.closeAllWindows())
timer.start()
raise SystemExit(ui.run(vault.folder))
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert (result.returncode, result.stdout.strip()) == (0, b"closed")
