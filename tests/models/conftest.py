import threading

import pytest

from keepsake import Job
from keepsake.models import Models, hardware
from keepsake.models.convert import convert
from tests.models.loopback_hub import Hub


class RecordingJob(Job):
    def __init__(self):
        self.progress, self.notices = [], []
        super().__init__(self.progress.append, self.notices.append)


@pytest.fixture
def job():
    return RecordingJob()


@pytest.fixture
def hub(monkeypatch):
    with Hub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


@pytest.fixture
def models(tmp_path, monkeypatch, hub):
    """An empty models folder with nothing chosen, which downloads from the loopback hub."""
    monkeypatch.delenv("KEEPSAKE_CHAT_MODEL")
    models = Models(tmp_path / "models")
    yield models
    models.close()


@pytest.fixture
def machine(monkeypatch):
    def pretend(*gpus, memory=16 * 10**9):
        monkeypatch.setattr(hardware, "survey", lambda: hardware.Hardware(memory, 1, gpus))

    return pretend


@pytest.fixture(scope="session")
def qwen3_checkpoint(tmp_path_factory):
    from tests.models import tiny

    return tiny.save_qwen3(tmp_path_factory.mktemp("qwen3"))


@pytest.fixture(scope="session")
def qwen3_gguf(qwen3_checkpoint, tmp_path_factory):
    path = tmp_path_factory.mktemp("gguf") / "tiny.gguf"
    convert(qwen3_checkpoint, path, "Tiny", Job())
    return path
