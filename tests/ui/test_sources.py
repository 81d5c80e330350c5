import threading
from zipfile import ZipFile

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtWidgets import QCheckBox, QDialog, QFileDialog, QLineEdit, QWidget

from keepsake import Filter
from keepsake.errors import ModelError
from tests.ui.driver import drag


def test_a_dropped_folder_is_copied_in_shown_and_then_indexed(launch, vault, tmp_path):
    notes = tmp_path / "notes"
    notes.mkdir()
    (notes / "bulbs.txt").write_text("Plant the bulbs in October.")
    ui = launch(vault)
    drop = drag(ui.window, [QUrl.fromLocalFile(notes)])
    ui.settle()
    assert drop.dropAction() == Qt.DropAction.CopyAction
    assert ui.listed() == ["Plant the bulbs in October."]
    assert ui.shell.toast.label.text() == "Added 1 memory"
    assert vault.unindexed() == 0


def test_web_addresses_are_refused_and_no_field_swallows_a_drop(ui):
    assert drag(ui.window, [QUrl("https://example.com/notes.txt")]) is None
    takers = [each for each in ui.window.findChildren(QWidget) if each.acceptDrops()]
    assert takers == [ui.shell.chat.composer]


def test_imports_files_chosen_in_the_dialog(ui, life, tmp_path):
    (tmp_path / "bulbs.txt").write_text("Plant the bulbs in October.")
    ui.press(Qt.Key.Key_O, Qt.KeyboardModifier.ControlModifier)
    dialog = ui.window.findChild(QFileDialog)
    dialog.findChild(QLineEdit).setText(str(tmp_path / "bulbs.txt"))
    dialog.accept()
    ui.settle()
    assert life.memories.count() == 4


def test_a_source_says_what_failed_and_leads_to_its_memories(ui, tmp_path):
    broken = tmp_path / "broken.jsonl"
    broken.write_text('{"text": "Fine."}\n{not json\n')
    ui.shell.importer.start([str(broken)])
    ui.settle()
    assert "1 could not be read" in ui.shell.toast.label.text()
    ui.click(ui.shell.toast.button)
    card = ui.shell.sources.cards[str(broken)]
    ui.click(card.why)
    assert card.problems.toPlainText().startswith("Failed · broken.jsonl, line 2: ")
    ui.click(card.browse)
    assert ui.listed() == ["Fine."]


def test_a_cancelled_import_is_resumed_from_sources(launch, vault, jsonl, monkeypatch):
    path = jsonl(*(f"Line {n}" for n in range(1500)))
    cancelled, import_paths = threading.Event(), vault.import_paths

    def held_once_begun(paths, *, job, **options):
        job.report = lambda *_, **__: vault.sources.all() and cancelled.wait(20)
        return import_paths(paths, job=job, **options)

    monkeypatch.setattr(vault, "import_paths", held_once_begun)
    ui = launch(vault)
    ui.shell.importer.start([str(path)])
    ui.until(vault.sources.all)
    ui.click("cancel", ui.shell.importer.strip, settle=False)
    cancelled.set()
    ui.click("sources")
    card = ui.shell.sources.cards[str(path)]
    assert (card.badge.text(), card.again.text()) == ("Unfinished", "Resume")
    ui.click(card.again)
    assert (vault.memories.count(), card.again.text()) == (1500, "Import again")


def test_asks_once_which_name_is_the_persons(launch, vault, tmp_path):
    for sender in ("ana", "bo", "cy"):
        (tmp_path / f"{sender}.eml").write_text(
            f"From: {sender}@example.com\nTo: jo@example.com\nSubject: Hi\n\nHello from {sender}."
        )
    paths = [str(path) for path in tmp_path.glob("*.eml")]
    ui = launch(vault)
    ui.shell.importer.start(paths)
    boxes = ui.dialog().findChildren(QCheckBox)
    assert [box.text() for box in boxes if box.isChecked()] == ["jo@example.com"]
    ui.click("confirm")
    assert vault.me.names() == ["jo@example.com"]
    ui.shell.importer.start(paths)
    ui.settle()
    assert ui.visible(QDialog) == []


def test_failed_indexing_is_said_once_and_can_be_retried(launch, life, monkeypatch):
    attempts = []

    def offline(job):
        attempts.append(job)
        raise ModelError("No connection.")

    with monkeypatch.context() as patch:
        patch.setattr(life, "index", offline)
        patch.setattr(life.models, "ready", lambda role: False)
        ui = launch(life)
        ui.settle()
        ui.shell.workspace.changed.emit()
        ui.settle()
    assert len(attempts) == 1
    assert "No connection." in ui.shell.toast.label.text()
    ui.click(ui.shell.toast.button)
    assert life.unindexed() == 0


def test_a_watched_folder_brings_new_files_until_it_is_unticked(ui, life, tmp_path):
    (notes := tmp_path / "notes").mkdir()
    (notes / "bulbs.txt").write_text("Plant the bulbs in October.")
    ui.shell.importer.watch(str(notes))
    ui.until(lambda: ui.shell.toast.label.text() == "Added 1 memory")
    (notes / "roses.txt").write_text("Prune the roses in March.")
    card = ui.shell.sources.cards[str(notes)]
    ui.until(lambda: card.summary.text().startswith("2 memories") and not life.unindexed())
    assert (card.watch.isChecked(), card.again.isVisible()) == (True, False)
    ui.click(card.watch)
    assert not any(source.watched for source in life.sources.all())
    assert life.memories.count() == 5


def test_what_came_while_the_window_was_closed_is_imported(launch, vault, tmp_path):
    (notes := tmp_path / "notes").mkdir()
    vault.sources.watch(notes)
    (notes / "bulbs.txt").write_text("Plant the bulbs in October.")
    ui = launch(vault)
    ui.until(lambda: ui.shell.toast.label.text() == "Added 1 memory")
    assert vault.memories.count() == 1


@pytest.fixture
def doubtful(ui, tmp_path):
    """A zipped chat of 3 April or 4 March, just imported."""
    with ZipFile(tmp_path / "chat.zip", "w") as archive:
        lines = "03/04/2021, 10:15 - Ana: Ferry at noon\n03/04/2021, 10:16 - Jo: See you there\n"
        archive.writestr("WhatsApp Chat with Ana.txt", lines)
    ui.shell.importer.start([str(tmp_path / "chat.zip")])
    ui.settle()
    return tmp_path / "chat.zip"


def months(vault, source):
    return [
        each.time and each.time.month for each in vault.memories.all(Filter(source=str(source)))
    ]


def test_the_order_of_day_and_month_is_asked_after_the_import(ui, life, doubtful):
    assert ui.shell.toast.label.text() == "Added 2 memories"
    ui.qtbot.keyClick(ui.dialog(), Qt.Key.Key_Return)
    assert months(life, doubtful) == [None, None]
    ui.click("day-first", ui.dialog())
    assert months(life, doubtful) == [4, 4]


def test_the_order_can_be_given_later_in_sources(ui, life, doubtful):
    ui.click("cancel", ui.dialog())
    ui.click("sources")
    ui.click("month-first", ui.shell.sources.cards[str(doubtful)])
    assert months(life, doubtful) == [3, 3]
    assert ui.visible(QWidget, "dateOrder") == []
