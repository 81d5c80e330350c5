"""Real deaths of a process while it loads a stand-in model."""

import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from keepsake import Job, Vault
from keepsake.errors import ModelError
from keepsake.models import Models, hardware, manager, network
from keepsake.models.catalog import RERANKER

pytestmark = pytest.mark.skipif(os.name != "posix", reason="They send signals")

LOADER = """
import ctypes, os, sys, threading
from pathlib import Path
from keepsake.models import Models, hardware, manager

def load(*_):
    print("loading", flush=True)
    exec(sys.stdin.readline())

def load_for_ever(*_):
    begun.set()
    threading.Event().wait()

manager.Shelf.install = lambda *_: Path()
manager.Embedder = manager.Scanner = manager.LanguageModel.__init__ = hardware.survey = load
manager.Reranker = load_for_ever
models, begun = Models(Path(sys.argv[1])), threading.Event()
if sys.argv[3:]:
    threading.Thread(target=models.reranker, daemon=True).start()
    begun.wait()
getattr(models, sys.argv[2])()
"""
SEGFAULT, ABORT = "ctypes.string_at(0)", "os.abort()"


@pytest.fixture
def models(tmp_path, monkeypatch):
    """Its models load at once."""
    monkeypatch.setattr(manager.Shelf, "install", lambda *_: tmp_path)
    for kind in ("Embedder", "Reranker", "LanguageModel", "Scanner"):
        monkeypatch.setattr(manager, kind, lambda *_: SimpleNamespace(name="", on_gpu=False))
    monkeypatch.setattr(manager.LanguageModel, "close", lambda _: None, raising=False)
    return Models(tmp_path / "models")


@pytest.fixture
def start(models):
    def start(getter="embedder", *beside_reranker):
        command = [sys.executable, "-c", LOADER, models.folder, getter, *beside_reranker]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        child = subprocess.Popen(command, text=True, **pipes)
        assert child.stdout.readline() == "loading\n", child.stderr.read()
        return child

    return start


def crash(child, how=SEGFAULT):
    child.communicate(how)
    assert child.returncode in (-signal.SIGSEGV, -signal.SIGABRT)


def finding(models, **options):
    with Vault(models=models) as vault:
        return next(one for one in vault.doctor.examine(**options) if one.topic == "Models")


@pytest.mark.parametrize("getter", ["embedder", "chat", "scanner"])
def test_after_two_crashes_it_is_refused_until_the_doctor_has_been(models, start, getter):
    crash(start(getter))
    assert finding(models, repair=False).state == "warning"
    crash(start(getter), ABORT)
    with pytest.raises(ModelError, match=r"crashed Keepsake twice.*keepsake doctor"):
        getattr(models, getter)()
    assert models.reranker()
    assert finding(models, repair=False).state == "failed"
    assert finding(models).state == "repaired"
    assert getattr(models, getter)()
    assert [*(models.folder / "loading").iterdir()] == []


def test_choosing_it_again_allows_another_try(models, start):
    for _ in range(2):
        crash(start("chat"))
    models.choose(models.chosen())
    assert models.chat()


def test_search_goes_on_without_a_refused_embedder(models, start):
    for _ in range(2):
        crash(start())
    notices = []
    with Vault(models=models) as vault:
        vault.remember("the walrus recipe")
        assert vault.search("walrus", job=Job(on_notice=notices.append))
    assert "crashed" in notices[0]


def test_a_search_for_the_gpu_that_crashes_is_given_up(models, start, monkeypatch):
    for _ in range(2):
        crash(start("hardware"))
    monkeypatch.setattr(hardware, "survey", None)
    assert models.hardware().startswith("No GPU")


def test_after_one_crash_it_keeps_off_the_gpu_and_says_so(models, start, monkeypatch):
    torch = pytest.importorskip("torch")
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("cuda"))

    def device(model, folder):
        with network.building(model, folder) as (device, _):
            return device

    monkeypatch.setattr(manager, "Embedder", device)
    crash(start())
    for _ in range(2):
        notices = []
        assert Models(models.folder).embedder(Job(on_notice=notices.append)) == "cpu"
        assert "without the GPU" in notices[0]
    finding(models)
    assert Models(models.folder).embedder() == "cuda"


def test_llama_cpp_is_shown_no_gpu_after_a_crash(models, start, monkeypatch):
    from keepsake.models import native

    monkeypatch.setattr(native, "device_type", lambda _: native.DEVICE_GPU)
    monkeypatch.setattr(manager, "Embedder", lambda *_: [hardware.survey().gpus])
    assert Models(models.folder).embedder()[0]
    crash(start())
    assert not Models(models.folder).embedder()[0]


def test_a_model_that_loaded_beside_the_culprit_is_cleared(models, start):
    crash(start("embedder", "beside the reranker"))
    assert RERANKER.title in [crash.title for crash in models.crashes.all()]
    assert models.reranker()
    assert RERANKER.title not in [crash.title for crash in models.crashes.all()]


def test_quitting_ctrl_c_and_being_killed_count_for_nothing(models, start):
    endings = [f"os.kill(os.getpid(), {int(s)})" for s in (signal.SIGKILL, signal.SIGTERM)]
    for ending in (*endings, "raise KeyboardInterrupt", "os._exit(0)"):
        start().communicate(ending)
    assert models.crashes.all() == []
    assert models.embedder()
    assert [*(models.folder / "loading").iterdir()] == []


def test_processes_that_load_at_once_do_not_count_against_each_other(models, start):
    children = [start(), start()]
    assert models.crashes.all() == []
    assert models.reranker()
    for child in children:
        crash(child)
    assert [one.is_refused for one in models.crashes.all()] == [False]


def test_a_models_folder_that_cannot_be_written_still_loads(models):
    models.folder.touch()
    assert models.embedder()
