import hashlib
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import pytest

from keepsake import Cancelled
from keepsake.errors import ModelError
from keepsake.models import Message, Models, manager
from keepsake.models.catalog import CAPTIONER, CHAT_MODELS, GB, LISTENER
from keepsake.models.hardware import Gpu
from keepsake.models.selection import split_name

QWEN, SMOL, SMALLER, SMALLEST = CHAT_MODELS
BIG_GPU = Gpu("Big", 8 * GB, 7 * GB)


def selected(models):
    return next(model.name for model in models.all() if model.role == "chat" and model.selected)


@pytest.fixture
def stocked_hub(hub):
    for model in CHAT_MODELS:
        repository, file = split_name(model.name)
        hub.publish(repository, {file or "model.gguf": model.title.encode() * 1000})
    return hub


def test_constructing_imports_no_heavy_library():
    script = (
        "import sys, keepsake.models as m; m.Models().ready('embedder');"
        "print({'torch', 'llama_cpp', 'gguf', 'httpx', 'transformers'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("gpus", "memory", "expected"),
    [
        ([BIG_GPU], 16, QWEN),
        ([replace(BIG_GPU, total=4 * GB)], 16, SMOL),
        ([replace(BIG_GPU, integrated=True)], 16, SMOL),
        ([], 8, SMOL),
        ([], 4, SMALLER),
        ([], 2, SMALLEST),
    ],
)
def test_the_automatic_pick_fits_the_machine(models, machine, gpus, memory, expected):
    machine(*gpus, memory=memory * GB)
    assert selected(models) == expected.name


def test_a_refused_pick_gives_way_to_the_next_for_good(models, machine, stocked_hub, job):
    machine(BIG_GPU)
    stocked_hub.refused.add(split_name(QWEN.name)[0])
    models.download("chat", job)
    assert "403" in job.notices[0]
    assert "Trying SmolLM2 1.7B instead of Qwen3 4B" in job.notices[0]

    stocked_hub.refused.clear()
    stocked_hub.requests.clear()
    later = Models(models.folder)
    later.download("chat")
    assert (selected(later), later.chosen(), stocked_hub.requests) == (SMOL.name, None, [])

    later.choose(None)
    later.download("chat")
    assert selected(later) == QWEN.name


def test_a_small_model_on_disk_does_not_become_the_pick(models, machine, stocked_hub, monkeypatch):
    machine()
    monkeypatch.setenv("KEEPSAKE_CHAT_MODEL", SMALLEST.name)
    models.download("chat")
    monkeypatch.delenv("KEEPSAKE_CHAT_MODEL")
    assert (selected(models), models.ready("chat")) == (SMOL.name, False)


def test_a_cut_download_does_not_settle_for_a_smaller_model(models, machine, stocked_hub):
    machine()
    stocked_hub.cuts = [100, 0]
    with pytest.raises(ModelError, match="resume"):
        models.download("chat")
    assert selected(models) == SMOL.name


def test_with_no_hub_every_pick_is_tried(models, machine, hub, job):
    machine()
    hub.shutdown()
    hub.server_close()
    with pytest.raises(ModelError, match="cannot be reached"):
        models.download("chat", job)
    assert len(job.notices) == 2


def test_a_chosen_model_is_never_replaced(models, stocked_hub):
    stocked_hub.refused.add(SMOL.name)
    models.choose(SMOL.name)
    with pytest.raises(ModelError, match="403"):
        models.chat()
    assert stocked_hub.downloads == []


def test_the_choice_is_shared_and_the_environment_overrides_it(models, monkeypatch):
    models.choose("owner/repo/file.gguf")
    assert Models(models.folder).chosen() == selected(models) == "owner/repo/file.gguf"
    monkeypatch.setenv("KEEPSAKE_CHAT_MODEL", SMALLER.name)
    assert models.chosen() == selected(models) == SMALLER.name


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("missing.gguf", "cannot be read"),
        ("folder/missing.gguf", "cannot be read"),
        ("not a model", "cannot be read"),
        ("notes.txt", "not a GGUF file"),
        ("cut.gguf", "could not be loaded"),
        ("folder", r"no config\.json"),
    ],
)
def test_a_bad_choice_is_refused(models, tmp_path, monkeypatch, qwen3_gguf, name, reason):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "folder").mkdir()
    (tmp_path / "notes.txt").write_text("Milk, eggs")
    (tmp_path / "cut.gguf").write_bytes(qwen3_gguf.read_bytes()[:-5000])
    with pytest.raises(ModelError, match=reason):
        models.choose(name)
    assert models.chosen() is None


def test_a_chosen_file_that_has_gone_is_named(models, tmp_path, qwen3_gguf):
    path = tmp_path / "mine.gguf"
    path.write_bytes(qwen3_gguf.read_bytes())
    models.choose(str(path))
    path.unlink()
    assert not models.ready("chat")
    with pytest.raises(ModelError, match=r"mine\.gguf cannot be read"):
        models.chat()


def test_a_new_choice_takes_the_loaded_models_place(models, qwen3_gguf, qwen3_checkpoint):
    models.choose(str(qwen3_gguf))
    first = models.chat()
    assert models.loaded("chat")
    assert models.chat() is first
    models.choose(str(qwen3_checkpoint))
    assert not models.loaded("chat")
    assert models.chat().name == str(qwen3_checkpoint)
    with pytest.raises(ModelError, match="unloaded"):
        first.generate([Message("user", "Hi")], max_tokens=1)


def test_a_slow_load_happens_once_and_holds_up_nothing_else(models, qwen3_gguf, monkeypatch, job):
    started, proceed = threading.Event(), threading.Event()

    def slow_embedder(model, folder):
        started.set()
        assert proceed.wait(20)
        return SimpleNamespace(name=model.name)

    monkeypatch.setattr(manager, "Embedder", slow_embedder)
    place = models.folder / models.embedder_name.replace("/", "--")
    place.mkdir(parents=True)
    (place / "model.safetensors").touch()
    with ThreadPoolExecutor() as pool:
        loads = [pool.submit(models.embedder) for _ in range(3)]
        started.wait(20)
        models.choose(str(qwen3_gguf))
        models.load("chat")
        assert (models.loaded("chat"), models.loaded("embedder")) == (True, False)
        job.cancel()
        with pytest.raises(Cancelled):
            models.embedder(job)
        proceed.set()
        assert len({id(load.result()) for load in loads}) == 1


def test_an_unknown_embedder_is_refused():
    with pytest.raises(ModelError, match="not one of the embedders"):
        Models(embedder="owner/repo")


@pytest.mark.parametrize(("entry", "kind"), [(CAPTIONER, "Captioner"), (LISTENER, "Listener")])
def test_a_sense_is_downloaded_verified_loaded_and_unloaded(models, hub, monkeypatch, entry, kind):
    role, weights = entry.role, b"weights" * 100
    hub.publish(entry.name, {"model.safetensors": weights, "preprocessor_config.json": b"{}"})
    with pytest.raises(ModelError, match="damaged"):
        models.download(role)
    assert not models.ready(role)

    pinned = replace(entry, weights_sha256=hashlib.sha256(weights).hexdigest())
    monkeypatch.setitem(models._in_use, role, pinned)
    with pytest.raises(ModelError, match="to download it again"):
        models.load(role)
    assert any(model.ready and model.selected for model in models.all() if model.role == role)

    hub.requests.clear()
    monkeypatch.setattr(manager, kind, lambda model, folder: folder)
    models.load(role)
    assert (models.loaded(role), hub.requests) == (True, [])
    models.unload(role)
    assert not models.loaded(role)
