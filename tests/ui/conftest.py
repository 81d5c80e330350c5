import gc
import tempfile

import pytest

from keepsake.ui.window import Window
from tests.ui.driver import Driver

LIFE = [
    {"text": "The spare key is with Odile at number 14.", "title": "Key", "tags": ["home"],
     "time": "2024-03-05T14:30:00+01:00"},
    {"text": "The boiler will cost 2,150 pounds.", "kind": "email", "author": "Sam Reed",
     "title": "Quote", "time": "2024-02-01T09:00:00"},
    {"text": "Dinner on Friday at the noodle bar?", "kind": "message", "author": "Ana",
     "place": "Leeds", "time": "2023-06-10T18:00:00"},
]  # fmt: skip
MOVE = [
    {"text": "A wet day. I live in Leeds.", "author": "me", "time": "2022-03-05T09:00:00"},
    {"text": "I moved to Porto.", "author": "me", "time": "2024-06-01T09:00:00"},
    {"text": "I live in York.", "kind": "email", "author": "Ana", "time": "2023-01-02T09:00:00"},
]


@pytest.fixture(autouse=True)
def exact_search(monkeypatch):
    """Starting Chroma would take most of each test's time, and the window cannot tell."""
    monkeypatch.setattr("keepsake.store.chroma.ChromaIndex.catch_up", lambda self, job: False)


@pytest.fixture(autouse=True)
def own_runtime_folder(monkeypatch):
    """A short one, as a socket's path is limited."""
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("XDG_RUNTIME_DIR", folder)
        yield


@pytest.fixture
def fake_models(vault, monkeypatch):
    """The vaults that the window opens by itself get the fake models too."""
    monkeypatch.setattr("keepsake.vault.Models", lambda: vault.models)


@pytest.fixture
def launch(qtbot):
    """Opens the window on a vault. Garbage is collected as in the app: on this thread only."""
    windows = []

    def open_window(vault=None, *, folder=None):
        window = Window()
        windows.append(window)
        if vault:
            window.door.adopt(vault)
        else:
            assert window.door.open(folder)
        with qtbot.waitActive(window):
            window.show()
        driver = Driver(qtbot, window)
        driver.until(lambda: driver.shell.place if vault else window.tasks.idle)
        return driver

    gc.disable()
    yield open_window
    for window in windows:
        window.shut_down()
        with qtbot.waitSignal(window.destroyed):
            window.deleteLater()
    gc.collect(1)
    gc.enable()


@pytest.fixture
def life(vault, jsonl):
    """The vault, holding a note, a mail and a message."""
    vault.import_paths([jsonl(*LIFE)], defer=["vectors"])
    return vault


@pytest.fixture
def moved(vault, jsonl):
    """The vault of somebody who has moved from Leeds to Porto, before any upkeep."""
    vault.models.language_model.knows = {"home": ["Leeds", "Porto", "York", "Madrid"]}
    vault.import_paths([jsonl(*MOVE)], defer=["vectors"])
    return vault


@pytest.fixture
def ui(launch, life):
    driver = launch(life)
    driver.settle()
    return driver
