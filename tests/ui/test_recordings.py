import subprocess
import sys
import threading
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from PySide6.QtCore import QPoint, Qt

from keepsake.models import Segment
from keepsake.records import STAGES
from keepsake.ui.media import original
from tests.ui.media import BLUE, GREEN, RED, is_of, recording

PRESENTS = "The presents are in the loft."
SPEECH = [Segment(0, 4, "A few things to remember."), Segment(65, 70, PRESENTS)]


@pytest.fixture
def voice(vault, tmp_path):
    (path := tmp_path / "memo.m4a").write_bytes(recording(90))
    vault.models.listener().enqueue(SPEECH)
    vault.import_paths(path)
    return next(vault.memories.all())


@pytest.fixture
def ui(launch, vault):
    driver = launch(vault)
    driver.settle()
    return driver


def ready(ui, player):
    ui.until(lambda: player.slider.maximum())
    ui.settle()
    return player


def test_a_citation_shows_its_moment_and_plays_from_there(voice, ui, vault):
    vault.models.language_model.enqueue(PRESENTS)
    ui.say("Where are the presents?")
    (chip,) = ui.shell.chat.transcript.views[0].chips
    assert chip.text().endswith("1:05")
    ui.click(chip)
    player = ready(ui, ui.shell.memories.detail.media.player)
    assert (player.clock.text(), player.playing) == ("1:05 / 1:30", False)
    ui.click("play")
    ui.until(lambda: 65_000 < player.position_ms < 80_000)
    assert player.button.accessibleName() == "Pause"


def test_a_mark_seeks_and_the_rest_of_its_line_is_for_editing(voice, ui):
    detail = ui.cite(voice)
    player, text = ready(ui, detail.media.player), detail.form.text
    line = text.cursorRect(text.document().find("[1:")).center()
    ui.qtbot.mouseClick(text.viewport(), Qt.MouseButton.LeftButton, pos=line + QPoint(90, 0))
    assert (player.position_ms, player.playing) == (0, False)
    ui.qtbot.mouseClick(text.viewport(), Qt.MouseButton.LeftButton, pos=line)
    ui.until(lambda: player.playing and player.position_ms >= 65_000)
    assert not detail.has_edits


def test_it_plays_on_through_a_change_and_stops_when_left(voice, ui, vault):
    player = ready(ui, ui.cite(voice, PRESENTS).media.player)
    ui.press(Qt.Key.Key_K, Qt.KeyboardModifier.ControlModifier)
    ui.click("pin")
    assert player.playing
    ui.click("sources")
    assert not player.playing
    ui.click("memories")
    assert ready(ui, player).position_ms >= 65_000


@pytest.mark.parametrize("most_held", [original.MOST_HELD, 10], ids=["held", "streamed"])
def test_a_video_in_a_zip_opens_at_the_cited_frame(ui, vault, tmp_path, monkeypatch, most_held):
    monkeypatch.setattr(original, "MOST_HELD", most_held)
    with ZipFile(tmp_path / "export.zip", "w", ZIP_DEFLATED) as archive:
        archive.writestr("clips/walk.mp4", recording(90, [RED, GREEN, BLUE]))
    vault.models.listener().enqueue(SPEECH)
    vault.import_paths(tmp_path / "export.zip")
    media = ui.cite(next(vault.memories.all()), PRESENTS).media
    ui.until(lambda: is_of(BLUE, media.picture.image))
    assert media.picture.geometry().bottom() < media.player.y()
    ready(ui, media.player).slider.setValue(5000)
    ui.until(lambda: is_of(RED, media.picture.image))


def test_play_can_be_pressed_before_the_original_is_open(voice, ui, vault, monkeypatch):
    spun_up, open_original = threading.Event(), vault.media.open
    monkeypatch.setattr(vault.media, "open", lambda each: spun_up.wait(20) and open_original(each))
    ui.click("memories")
    detail = ui.shell.memories.detail
    detail.open(voice.id)
    ui.until(detail.media.player.isVisible)
    detail.form.moment_clicked.emit(65)
    spun_up.set()
    ui.until(lambda: 65_000 < detail.media.player.position_ms < 80_000)


def test_a_missing_original_keeps_its_transcript(voice, ui, tmp_path):
    (tmp_path / "memo.m4a").unlink()
    detail = ui.cite(voice, PRESENTS)
    assert "not at hand" in detail.media.remark.text()
    assert not detail.media.player.button.isEnabled()
    assert PRESENTS in detail.form.text.value()


def test_a_missing_library_is_named(voice, ui, monkeypatch):
    monkeypatch.setitem(sys.modules, "keepsake.ui.media.playback", None)
    assert "lacks a library" in ui.cite(voice).media.remark.text()


def test_the_window_loads_no_multimedia_library_to_open():
    program = "import sys, keepsake.ui; sys.exit('PySide6.QtMultimedia' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_a_transcript_that_comes_while_typing_joins_the_draft(launch, vault, tmp_path):
    (path := tmp_path / "memo.m4a").write_bytes(recording(90))
    vault.import_paths(path, defer=STAGES)
    vault.enrichment.pause()
    vault.models.listener().enqueue(SPEECH)
    ui = launch(vault)
    detail = ui.cite(memo := next(vault.memories.all()))
    assert detail.waiting.text() == "Waiting to be transcribed"
    ui.type(detail.form.text, "For Christ")
    ui.click("pauseQueue")
    ui.until(detail.waiting.isHidden)
    ui.type(detail.form.text, "mas")
    ui.click("save")
    text = vault.memories.get(memo.id).text
    assert text == f"For Christmas\n\n[0:00] {SPEECH[0].text}\n[1:05] {PRESENTS}"


def test_an_original_that_fails_midway_ends_the_recording(voice, vault, qapp):
    opened = original.Original(vault, voice)
    device = original.Device(opened, None)
    assert (device.read(8).data()[4:], device.atEnd()) == (b"ftyp", False)
    opened.close()
    assert (device.read(8).size(), device.atEnd()) == (0, True)
