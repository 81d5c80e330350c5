"""Placement on a pretended GPU. The layers that are asked for are recorded, and run on the CPU."""

import pytest

from keepsake.errors import ModelError
from keepsake.models import Message, engine
from keepsake.models.catalog import GB
from keepsake.models.hardware import Gpu, Hardware


@pytest.fixture
def load(models, qwen3_gguf, monkeypatch, job):
    real = engine.Engine

    def load(broken=False):
        asked = []

        def start(path, *, gpu_layers, **settings):
            asked.append(gpu_layers)
            if broken and gpu_layers:
                raise ModelError("Out of memory.")
            return real(path, gpu_layers=0, **settings)

        monkeypatch.setattr(engine, "Engine", start)
        models.choose(str(qwen3_gguf))
        model = models.chat(job)
        assert model.generate([Message("user", "Hi")], max_tokens=8).text
        return asked, model.on_gpu

    return load


@pytest.mark.parametrize(
    ("free", "layers"), [([], 0), ([0.5], 0), ([2], 9), ([3], 18), ([3, 3], 36), ([24], 36)]
)
def test_as_many_layers_as_fit(free, layers):
    gpus = tuple(Gpu("GPU", 24 * GB, int(size * GB)) for size in free)
    assert Hardware(16 * GB, 4, gpus).gpu_layers(36, 4 * GB) == layers


def test_without_a_gpu_there_is_nothing_to_say(load, machine, job):
    machine()
    assert (load(), job.notices) == (([0], False), [])


def test_a_model_that_fits_goes_to_the_gpu_with_its_output_layer(load, machine, job):
    machine(Gpu("GPU", 8 * GB, 8 * GB))
    assert (load(), job.notices) == (([3], True), [])


def test_a_model_that_half_fits_is_split(load, machine, job, qwen3_gguf):
    # Room for the weights alone: the cache counts too.
    machine(Gpu("GPU", 8 * GB, GB + qwen3_gguf.stat().st_size))
    assert load() == ([1], True)
    assert "1 of the 3 layers" in job.notices[0]


def test_a_full_gpu_is_left_alone(load, machine, job):
    machine(Gpu("GPU", 8 * GB, GB // 2))
    assert load() == ([0], False)
    assert "too little free memory" in job.notices[0]


def test_a_failing_gpu_falls_back_to_the_cpu(load, machine, job):
    machine(Gpu("GPU", 8 * GB, 8 * GB))
    assert load(broken=True) == ([3, 0], False)
    assert "CPU, as the GPU failed: Out of memory." in job.notices[0]


def test_the_description_names_the_gpu_and_the_memory():
    machine = Hardware(16 * GB, 4, (Gpu("RTX 3060", 12 * GB, GB),))
    assert machine.describe() == "RTX 3060 with 12.0 GB; 4 CPU cores, 16.0 GB of memory"
