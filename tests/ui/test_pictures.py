import threading

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtWidgets import QPushButton

from keepsake import Filter
from keepsake.errors import VaultError
from keepsake.models import Caption
from keepsake.records import STAGES
from tests.ui.driver import HOSTILE, drag
from tests.ui.media import BLUE, GREEN, RED, is_of, photo
from tests.ui.test_hostile_text import assert_inert


@pytest.fixture
def roll(vault, tmp_path):
    """Three photos from Lisbon, newest first. The newest has a caption and a sign in it."""
    for day, color in enumerate((BLUE, GREEN, RED), 1):
        photo(tmp_path / "roll" / f"IMG_000{day}.jpg", color, day)
    vault.models.captioner().enqueue(Caption("A 🔦 lighthouse on a cliff.", ("sea",)))
    vault.models.scanner().enqueue("FAROL DA GUIA")
    vault.import_paths(tmp_path / "roll")
    return list(vault.memories.all())


@pytest.fixture
def ui(launch, vault, roll):
    driver = launch(vault)
    driver.settle()
    return driver


def test_a_row_has_its_thumbnail_place_and_caption(ui, roll):
    ui.click("memories")
    view = ui.shell.memories.list
    ui.until(lambda: len(view.rows.thumbnails) == 3)
    row = view.visualRect(view.rows.index(0))
    assert is_of(RED, view.viewport().grab(row.adjusted(row.width() - 90, 0, 0, 0)).toImage())
    assert "Lisbon" in view.rows.index(0).data(Qt.ItemDataRole.AccessibleTextRole)
    assert view.painter.snippet(roll[0]) == "A 🔦 lighthouse on a cliff. FAROL DA GUIA"


def test_the_thumbnail_shows_until_the_picture_comes(ui, vault, roll, monkeypatch):
    read, picture = threading.Event(), vault.media.picture
    monkeypatch.setattr(vault.media, "picture", lambda each: read.wait(20) and picture(each))
    ui.click("memories")
    ui.shell.memories.detail.open(roll[0].id)
    shown = ui.shell.memories.detail.media.picture
    ui.until(lambda: shown.image.width() == 320)
    ui.click(shown, settle=False)
    read.set()
    ui.settle()
    assert shown.image.width() == ui.dialog().picture.image.width() == 900
    assert is_of(RED, shown.grab().toImage())


def test_a_missing_original_leaves_the_thumbnail_and_says_so(ui, roll, tmp_path):
    (tmp_path / "roll" / "IMG_0003.jpg").unlink()
    detail = ui.cite(roll[0])
    assert is_of(RED, detail.media.picture.image)
    assert "not at hand" in detail.media.remark.text()
    assert "IMG_0003.jpg has been moved" in detail.media.remark.toolTip()
    assert (detail.error.isHidden(), detail.form.ocr.value()) == (True, "FAROL DA GUIA")
    assert ui.cite(roll[1]).media.remark.isHidden()


@pytest.mark.parametrize(("field", "passage"), [("summary", "lighthouse"), ("ocr", "DA GUIA")])
def test_a_passage_is_marked_in_the_field_that_holds_it(ui, vault, roll, field, passage):
    vault.memories.edit(roll[0].id, text="Windy")
    form = ui.cite(vault.memories.get(roll[0].id), passage).form
    (selection,) = getattr(form, field).extraSelections()
    assert (selection.cursor.selectedText(), form.text.extraSelections()) == (passage, [])


def test_a_photo_needs_no_text(ui, vault, roll):
    form = ui.cite(roll[0]).form
    for text in ("Windy", ""):
        form.text.setPlainText(text)
        ui.click("save")
        assert vault.memories.get(roll[0].id).text == text


def test_looking_again_keeps_what_the_person_wrote(ui, vault, roll):
    form = ui.cite(roll[0]).form
    form.ocr.setPlainText("Farol da Guia")
    ui.click("save")
    vault.models.captioner().enqueue("A white tower.")
    ui.click("lookAgain")
    ui.until(lambda: form.summary.value() == "A white tower.")
    assert form.ocr.value() == "Farol da Guia"
    ui.click("past")
    assert "Filled in by the picture model" in ui.shell.memories.detail.history.toPlainText()


def test_an_occasion_leads_to_its_other_memories(ui, roll):
    detail = ui.cite(roll[0])
    assert "Lisbon" in detail.occasion.heading.text()
    assert detail.occasion.summary.text() == "1 – 3 May 2024 · 3 memories"
    first, _ = ui.visible(QPushButton, "thumbnail", detail.occasion)
    assert is_of(BLUE, first.image)
    ui.click(first)
    assert detail.memory_id == roll[2].id
    ui.click("thoseDays")
    days = Filter(since=roll[2].time.date(), until=roll[0].time.date())
    assert ui.shell.memories.filters.filter == days


def test_an_answer_of_photos_is_a_grid_whose_pictures_open(ui, roll):
    ui.say("Show me photos from Lisbon")
    (turn,) = ui.shell.chat.transcript.views
    tiles = {tile.hit.memory.id: tile for tile in turn.gallery.tiles}
    assert (len(tiles), turn.chips) == (3, [])
    assert is_of(GREEN, tiles[roll[1].id].grab().toImage())
    ui.click(tiles[roll[1].id])
    assert ui.shell.memories.detail.memory_id == roll[1].id


def test_a_dropped_picture_is_sent_without_a_word(ui, vault, tmp_path):
    composer = ui.shell.chat.composer
    paths = [photo(tmp_path / f"{day}.jpg", GREEN, day) for day in (20, 21)]
    drop = drag(composer, [QUrl.fromLocalFile(path) for path in [*paths, paths[0]]])
    assert drop.dropAction() == Qt.DropAction.CopyAction
    first, _ = ui.visible(QPushButton, "attached")
    ui.click(first)
    assert vault.memories.count() == 3
    ui.click("send")
    (tile,) = ui.shell.chat.transcript.views[0].gallery.tiles
    assert (tile.hit.memory.source, tile.hit.memory.summary) == (str(paths[1]), "A plain picture.")
    assert (composer.attachments, composer.button.isEnabled()) == ([], False)


def test_stopping_while_a_picture_is_looked_at_returns_the_draft(ui, vault, tmp_path):
    chat, seen = ui.shell.chat, threading.Event()
    vault.models.captioner().enqueue(lambda _: seen.wait(20) and "A field.")
    chat.composer.attach(paths := [str(photo(tmp_path / "field.jpg", GREEN, 20))])
    ui.say("What is this?", settle=False)
    ui.until(lambda: chat.transcript.live.progress.step.text() == "Describing pictures")
    assert chat.transcript.live.question.toPlainText() == "field.jpg\nWhat is this?"
    ui.click("send", settle=False)
    seen.set()
    ui.settle()
    assert (chat.composer.box.toPlainText(), chat.composer.attachments) == ("What is this?", paths)


def test_an_unreadable_attachment_says_why_and_keeps_the_draft(ui, tmp_path):
    chat, broken = ui.shell.chat, tmp_path / "broken.jpg"
    broken.write_bytes(b"\xff\xd8\xff\xe0" + bytes(200))
    chat.composer.attach([str(broken)])
    ui.say("Look")
    assert "broken.jpg" in chat.error.label.text()
    assert (chat.composer.box.toPlainText(), chat.composer.attachments) == ("Look", [str(broken)])


def test_too_many_attachments_are_refused(ui):
    ui.shell.chat.composer.attach(f"{number}.jpg" for number in range(11))
    assert "up to 10 files" in ui.shell.chat.error.label.text()
    assert ui.shell.chat.composer.attachments == []


def test_markup_in_a_caption_place_or_file_name_stays_text(launch, vault, tmp_path, monkeypatch):
    def unreadable(_):
        raise VaultError(HOSTILE)

    name = HOSTILE.replace("/", "")
    paths = [photo(tmp_path / f"{name}{day}.jpg", day=day) for day in (1, 2)]
    vault.import_paths(paths, defer=STAGES)
    vault.models.captioner().default = Caption(HOSTILE, (HOSTILE,))
    vault.models.scanner().default = HOSTILE
    for each in vault.memories.ids():
        vault.memories.edit(each, place=HOSTILE, entities=[HOSTILE])
    monkeypatch.setattr(vault.media, "picture", unreadable)
    ui = launch(vault)
    ui.settle()
    ui.say("Show me photos")
    ui.shell.chat.composer.attach(map(str, paths))
    ui.click(ui.shell.chat.transcript.views[0].gallery.tiles[0])
    form = ui.shell.memories.detail.form
    assert form.summary.value() == form.ocr.value() == HOSTILE
    ui.click("past")
    assert_inert(ui.window)
