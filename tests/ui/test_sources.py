import threading

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QDialog, QFileDialog, QLineEdit, QWidget

from keepsake.errors import ModelError


def drag(window, urls):
    """Drops `urls` as a move, and returns the drop if the window took it."""
    data = QMimeData()
    data.setUrls(urls)
    actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    rest = (actions, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier)
    enter, drop = QDragEnterEvent(QPointF(400, 300), *rest), QDropEvent(QPointF(400, 300), *rest)
    QApplication.sendEvent(window, enter)
    if not enter.isAccepted():
        return None
    QApplication.sendEvent(window, drop)
    return drop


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
    assert [each for each in ui.window.findChildren(QWidget) if each.acceptDrops()] == []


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

    def held_once_begun(paths, *, defer, job):
        job.report = lambda *_, **__: vault.sources.all() and cancelled.wait(20)
        return import_paths(paths, defer=defer, job=job)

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
