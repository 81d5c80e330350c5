import time

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit

from keepsake import Vault
from keepsake.ui import theme


@pytest.fixture
def bare(tmp_path, monkeypatch):
    """An empty vault on a computer that has no model yet."""
    monkeypatch.setenv("KEEPSAKE_MODELS", str(tmp_path / "models"))
    monkeypatch.delenv("KEEPSAKE_CHAT_MODEL")
    return Vault(tmp_path / "bare")


@pytest.fixture
def ui(launch, bare):
    driver = launch(bare)
    driver.click("settings")
    return driver


def test_looking_around_downloads_nothing(ui, bare):
    for place in ("chat", "memories", "topics", "sources"):
        ui.click(place)
    assert [path for path in bare.models.folder.rglob("*") if path.is_file()] == []


def test_the_chosen_appearance_applies_at_once_and_at_the_next_start(ui, launch, bare):
    ui.click("dark")
    assert QApplication.palette().window().color().name() == theme.DARK.page
    theme.current().choose("light")
    launch(Vault(bare.folder))
    assert theme.colors() == theme.DARK


def test_the_system_appearance_is_followed_unless_one_is_chosen(ui, monkeypatch):
    hints = QApplication.styleHints()
    monkeypatch.setattr(hints, "colorScheme", lambda: Qt.ColorScheme.Dark)
    hints.colorSchemeChanged.emit(Qt.ColorScheme.Dark)
    assert theme.colors() == theme.DARK
    ui.click("light")
    assert theme.colors() == theme.LIGHT


def test_chooses_an_offered_model_and_goes_back_to_automatic(ui, bare):
    section = ui.shell.settings.chat_model
    assert section.hardware.text() == bare.models.hardware()
    *_, name = section.options.buttons
    ui.click(section.options.buttons[name])
    assert (bare.models.chosen(), section.options.buttons[name].isChecked()) == (name, True)
    ui.click(section.options.buttons[None])
    assert bare.models.chosen() is None


def test_a_model_named_by_the_person_joins_the_list(ui):
    section = ui.shell.settings.chat_model
    ui.pick(section.other.menu(), "A Hugging Face name…")
    ui.dialog().findChild(QLineEdit).setText("someone/some-model")
    ui.click("confirm")
    assert section.options.buttons["someone/some-model"].isChecked()


def test_a_file_that_is_no_model_is_refused_in_place(ui, tmp_path):
    section = ui.shell.settings.chat_model
    section.choose(str(tmp_path / "missing.gguf"))
    ui.settle()
    assert "missing.gguf" in section.error.label.text()
    assert section.options.buttons[None].isChecked()


def test_a_download_shows_progress_and_can_be_cancelled(ui, bare, monkeypatch):
    def download(role, job):
        job.report("Downloading", 3_000_000_000, 4_000_000_000, "bytes")
        while True:
            job.raise_if_cancelled()
            time.sleep(0.01)

    monkeypatch.setattr(bare.models, "download", download)
    section = ui.shell.settings.chat_model
    ui.click(section.download, settle=False)
    ui.until(lambda: section.progress.amount.text() == "3.0 GB of 4.0 GB")
    assert section.progress.bar.value() == 750
    ui.click("cancel", section)
    assert (section.download.isVisible(), section.error.isVisible()) == (True, False)


def test_adds_a_name(ui, bare):
    ui.click("editNames")
    ui.dialog().findChild(QLineEdit).setText("Jo Marsh")
    ui.click("confirm")
    assert bare.me.names() == ["Jo Marsh"]
    assert ui.shell.settings.names.text() == "Jo Marsh"


def test_the_picture_and_speech_models_are_listed_and_can_be_fetched(ui, bare, monkeypatch):
    fetched = []
    monkeypatch.setattr(bare.models, "download", lambda role, job: fetched.append(role))
    section = ui.shell.settings.senses
    titles = {model.title for model in bare.models.all() if model.role in ("captions", "speech")}
    assert len(titles & {label.text() for label in section.findChildren(QLabel)}) == 2
    ui.click(section.download)
    assert fetched == ["captions", "speech"]
