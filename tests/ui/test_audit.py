import json

import pytest
from PySide6.QtWidgets import QLineEdit, QPushButton

from keepsake.ui.memories.filters import FilterBar
from tests.ui.driver import HOSTILE
from tests.ui.test_hostile_text import assert_inert


def choose_file(ui, file, *, settle=True):
    dialog = ui.dialog()
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(file))
    dialog.accept()
    if settle:
        ui.settle()


def export(ui, file, form="json"):
    ui.click(form, ui.dialog())
    ui.click("confirm")
    choose_file(ui, file)
    return file.with_suffix(f".{form}")


def start(ui, entry="Export audit…", place="upkeep"):
    ui.click(place)
    ui.pick(getattr(ui.shell, place).audit.menu(), entry)


@pytest.mark.parametrize("form", ["html", "pdf", "json", "csv"])
def test_everything_is_exported_in_the_chosen_format(ui, tmp_path, form):
    start(ui, place="about")
    assert export(ui, tmp_path / "audit", form).stat().st_size
    assert ui.shell.toast.label.text() == f"Saved audit.{form}, with 3 memories and 0 facts."
    assert not ui.shell.auditor.strip.isVisible()


def test_it_can_be_about_one_person(ui, tmp_path):
    start(ui)
    ui.pick(ui.dialog().findChild(QPushButton, "filterPerson").menu(), "Ana")
    text = export(ui, tmp_path / "audit").read_text()
    assert "noodle" in text
    assert "boiler" not in text


def test_the_dialog_grows_with_its_chips(ui):
    start(ui)
    dialog = ui.dialog()
    for chip, choice in (("Date", "Past year"), ("Person", "Sam Reed"), ("Kind", "Message")):
        ui.pick(dialog.findChild(QPushButton, f"filter{chip}").menu(), choice)
    ui.until(lambda: dialog.height() >= dialog.heightForWidth(dialog.width()))
    chips, formats = dialog.findChild(FilterBar), dialog.findChild(QPushButton, "html")
    assert chips.geometry().bottom() < formats.y()


def test_memories_hands_over_its_search(ui, tmp_path):
    ui.click("memories")
    ui.shell.memories.search.setText("boiler")
    ui.until(ui.shell.memories.audit.isVisible)
    ui.click("auditThese")
    text = export(ui, tmp_path / "audit").read_text()
    assert "boiler" in text
    assert "noodle" not in text


def test_topics_hands_over_its_topic(ui, life, tmp_path, monkeypatch):
    asked, real = [], life.audit.export
    monkeypatch.setattr(life.audit, "export", lambda f, **o: asked.append(o) or real(f, **o))
    ui.click("topics")
    ui.click("auditTopic")
    assert ui.dialog().findChild(QPushButton, "filterTopic").isChecked()
    export(ui, tmp_path / "audit")
    assert asked[0]["where"].topic == ui.shell.topics.tree.path[-1].id


def test_an_export_shows_progress_and_can_be_cancelled(ui, life, tmp_path, monkeypatch):
    def slowly(file, *, job, **_):
        job.report("Writing", 1, 3)
        job.wait(20)
        job.raise_if_cancelled()

    monkeypatch.setattr(life.audit, "export", slowly)
    start(ui)
    ui.click("confirm")
    choose_file(ui, tmp_path / "audit", settle=False)
    strip = ui.shell.auditor.strip
    ui.until(lambda: "1 of 3" in ui.texts(strip))
    ui.click("cancel", strip)
    assert not strip.isVisible()
    assert not ui.shell.toast.isVisible()


def test_verifying_tells_an_edited_audit_from_a_true_one(ui, tmp_path):
    start(ui)
    file = export(ui, tmp_path / "audit")
    edited = file.read_text().replace("noodle", json.dumps(HOSTILE)[1:-1])
    for verdict in ("Verified", "Not verified"):
        start(ui, "Verify an audit…")
        choose_file(ui, file)
        assert verdict in ui.texts(ui.dialog())
        assert_inert(ui.dialog())
        ui.click("cancel", ui.dialog())
        file.write_text(edited)


def test_the_history_can_be_verified_alone(ui):
    start(ui, "Verify the history")
    assert "Verified" in ui.texts(ui.dialog())
