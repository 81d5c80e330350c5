import random
import shutil
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import pytest

from keepsake import Cancelled, Job
from keepsake.errors import ModelError
from keepsake.models import Models
from keepsake.models.catalog import RERANKER, Model
from keepsake.models.selection import select_files

NAME = "owner/repo"
WEIGHTS = random.Random(0).randbytes(600_000)


@pytest.fixture(autouse=True)
def published(hub, models):
    hub.publish(NAME, {"model.Q4_K_M.gguf": WEIGHTS, "README.md": b"Hello"})
    models.choose(NAME)


def stored(models):
    return [path.read_bytes() for path in models.folder.rglob("*.gguf")]


def test_says_what_it_downloads_and_counts_the_bytes(models, job):
    assert not models.ready("chat")
    models.download("chat", job)
    assert models.ready("chat")
    assert stored(models) == [WEIGHTS]
    assert "owner/repo (1 MB)" in job.notices[0]
    done = [progress.done for progress in job.progress]
    assert done == sorted(done)
    assert (done[-1], job.progress[-1].total, job.progress[-1].unit) == (600_000, 600_000, "bytes")


def test_a_model_on_disk_needs_no_network(models, hub):
    models.download("chat")
    hub.requests.clear()
    Models(models.folder).download("chat")
    assert hub.requests == []


def test_a_dropped_line_is_resumed_at_once(models, hub):
    hub.cuts = [100_000, 200_000]
    models.download("chat")
    assert hub.downloads == [0, 100_000, 300_000]
    assert stored(models) == [WEIGHTS]


def test_a_download_that_stalls_is_resumed_by_the_next_start(models, hub):
    hub.cuts = [100_000, 0]
    with pytest.raises(ModelError, match="cut off"):
        models.download("chat")
    assert not models.ready("chat")
    Models(models.folder).download("chat")
    assert hub.downloads[-1] == 100_000
    assert stored(models) == [WEIGHTS]


def test_a_server_without_ranges_starts_over(models, hub):
    hub.cuts, hub.honours_ranges = [100_000], False
    models.download("chat")
    assert stored(models) == [WEIGHTS]


def test_a_part_of_an_older_version_is_not_continued(models, hub):
    hub.cuts = [100_000, 0]
    with pytest.raises(ModelError):
        models.download("chat")
    hub.publish(NAME, {"model.Q4_K_M.gguf": WEIGHTS[::-1]})
    models.download("chat")
    assert stored(models) == [WEIGHTS[::-1]]
    assert list(models.folder.rglob("*.part")) == []


def test_a_damaged_file_is_discarded(models, hub):
    hub.corrupts = True
    with pytest.raises(ModelError, match="damaged"):
        models.download("chat")
    assert not models.ready("chat")
    hub.corrupts = False
    models.download("chat")
    assert stored(models) == [WEIGHTS]


def test_a_pinned_checksum_outranks_the_hubs_own(models, hub):
    hub.publish(RERANKER.name, {"config.json": b"{}", "model.safetensors": WEIGHTS})
    with pytest.raises(ModelError, match=r"model\.safetensors arrived damaged"):
        models.download("reranker")
    assert hub.requests[0][1].endswith(RERANKER.revision)
    assert not models.ready("reranker")


def test_cancelling_keeps_what_has_arrived(models, hub):
    job = Job(lambda progress: progress.done and job.cancel())
    with pytest.raises(Cancelled):
        models.download("chat", job)
    assert not models.ready("chat")
    models.download("chat")
    assert 0 < hub.downloads[-1] < len(WEIGHTS)
    assert stored(models) == [WEIGHTS]


def test_a_full_disk_is_noticed_before_downloading(models, hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(ModelError, match="is free"):
        models.download("chat")
    assert hub.downloads == []


def test_two_processes_download_once(models, hub):
    hub.before_download = lambda: time.sleep(1)
    script = (
        "import sys, pathlib, keepsake.models as m;"
        "m.Models(pathlib.Path(sys.argv[1])).download('chat')"
    )
    processes = [subprocess.Popen([sys.executable, "-c", script, models.folder]) for _ in range(2)]
    assert [process.wait(60) for process in processes] == [0, 0]
    assert hub.downloads == [0]
    assert stored(models) == [WEIGHTS]


def test_waiting_for_another_download_can_be_cancelled(models, hub):
    started, proceed = threading.Event(), threading.Event()
    hub.before_download = lambda: (started.set(), proceed.wait(10))
    first = threading.Thread(target=models.download, args=("chat",))
    first.start()
    started.wait(10)
    job = Job(lambda progress: progress.step.startswith("Waiting") and job.cancel())
    with pytest.raises(Cancelled):
        Models(models.folder).download("chat", job)
    proceed.set()
    first.join()
    assert models.ready("chat")


@pytest.mark.parametrize(
    ("name", "files", "expected"),
    [
        ("o/r", ["a.Q2_K.gguf", "a.Q4_K_M.gguf", "a.Q8_0.gguf"], ["a.Q4_K_M.gguf"]),
        ("o/r", ["mmproj-Q4_K_M.gguf", "a.Q8_0.gguf", "model.safetensors"], ["a.Q8_0.gguf"]),
        ("o/r/a.Q2_K.gguf", ["a.Q2_K.gguf", "a.Q4_K_M.gguf"], ["a.Q2_K.gguf"]),
        (
            "o/r",
            ["q4/a-00002-of-00002.gguf", "q4/a-00001-of-00002.gguf", "q8/a.gguf"],
            ["q4/a-00001-of-00002.gguf", "q4/a-00002-of-00002.gguf"],
        ),
        (
            "o/r",
            ["model.safetensors", "config.json", "run.py", "../q4.gguf", "pytorch_model.bin"],
            ["config.json", "model.safetensors"],
        ),
    ],
)
def test_only_the_needed_files_are_taken(name, files, expected):
    assert select_files(Model("chat", name, name), files) == expected


def test_a_repository_without_usable_weights_is_refused(models, hub):
    hub.publish(NAME, {"pytorch_model.bin": b"pickle"})
    with pytest.raises(ModelError, match="neither GGUF nor safetensors"):
        models.download("chat")
