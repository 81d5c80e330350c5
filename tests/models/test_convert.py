import json
import os
import shutil
from contextlib import closing

import gguf
import numpy as np
import pytest
import tokenizers
import torch
from transformers import AutoModelForCausalLM

from keepsake import Cancelled, Job
from keepsake.errors import ModelError
from keepsake.models import convert
from keepsake.models.engine import Engine
from keepsake.models.tokenizer import Tokenizer
from tests.models import tiny


@pytest.fixture
def checkpoint(qwen3_checkpoint, tmp_path):
    return shutil.copytree(qwen3_checkpoint, tmp_path / "checkpoint")


def change(file, **settings):
    file.write_text(json.dumps(json.loads(file.read_bytes()) | settings))


def logit_error(folder, path, tokens):
    """How far llama.cpp's logits are from transformers', relative to their size."""
    reference = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    expected = reference(torch.tensor([tokens])).logits[0, -1].detach().numpy()
    with closing(Engine(path, context_size=512, gpu_layers=0, threads=1, job=Job())) as engine:
        while (logits := engine.advance(tokens)) is None:
            pass
    return np.linalg.norm(logits - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize("save", [tiny.save_qwen3, tiny.save_llama3, tiny.save_llama2])
def test_tokens_and_logits_agree_with_transformers(save, tmp_path):
    folder, path = save(tmp_path / "checkpoint"), tmp_path / "model.gguf"
    assert len(list(folder.glob("*.safetensors"))) > 1
    convert.convert(folder, path, "Tiny", Job())
    text = f"{tiny.TEXT} The other cafe\u0301 isn't open; Ana's rent rose 14502021 times. 北京"
    tokens = Tokenizer(path).encode(text)
    assert tokens == tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json")).encode(text).ids
    assert logit_error(folder, path, tokens) < 0.05


def test_a_large_model_gets_four_bits_but_for_its_output(checkpoint, tmp_path, monkeypatch):
    monkeypatch.setattr(convert, "_FOUR_BITS_FROM", 1000)
    monkeypatch.setattr(convert, "_VALUES_AT_A_TIME", 1000)
    path = tmp_path / "model.gguf"
    convert.convert(checkpoint, path, "Tiny", Job())
    types = {tensor.name: tensor.tensor_type.name for tensor in gguf.GGUFReader(path).tensors}
    assert types["blk.0.attn_q.weight"] == "Q4_0"
    assert types["token_embd.weight"] == "Q6_K"
    assert types["blk.0.ffn_down.weight"] == "F16"
    assert logit_error(checkpoint, path, list(range(10, 50))) < 0.4


def test_a_downloaded_checkpoint_leaves_only_the_gguf(models, hub, qwen3_checkpoint):
    hub.publish_folder("owner/repo", qwen3_checkpoint)
    models.choose("owner/repo")
    assert models.chat().context_size == 512
    files = [path for path in models.folder.rglob("*") if path.is_file() and path.stat().st_size]
    assert sorted(file.name for file in files) == ["chosen.txt", "model.gguf"]


def test_a_cancelled_conversion_keeps_the_download(models, hub, qwen3_checkpoint):
    hub.publish_folder("owner/repo", qwen3_checkpoint)
    models.choose("owner/repo")
    job = Job(lambda progress: progress.step.startswith("Converting") and job.cancel())
    with pytest.raises(Cancelled):
        models.download("chat", job)
    assert list(models.folder.rglob("*.gguf")) == []
    hub.requests.clear()
    models.download("chat")
    assert (models.ready("chat"), hub.downloads) == (True, [])


def test_another_architecture_is_refused_before_its_weights_download(models, hub, checkpoint):
    change(checkpoint / "config.json", architectures=["GPT2LMHeadModel"])
    hub.publish_folder("owner/repo", checkpoint)
    models.choose("owner/repo")
    with pytest.raises(ModelError, match="GPT2LMHeadModel, not Llama or Qwen3"):
        models.download("chat")
    assert hub.downloads == []


def test_a_persons_folder_is_left_alone_and_converted_again_when_it_changes(models, checkpoint):
    before = {file: file.read_bytes() for file in checkpoint.iterdir()}
    models.choose(str(checkpoint))
    models.download("chat")
    assert models.ready("chat")
    assert {file: file.read_bytes() for file in checkpoint.iterdir()} == before

    os.utime(next(checkpoint.glob("*.safetensors")), (1, 1))
    assert not models.ready("chat")
    models.download("chat")
    assert len(list(models.folder.rglob("*.gguf"))) == 1


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda f: change(f / "config.json", quantization_config={"bits": 4}), "already quantised"),
        (lambda f: change(f / "config.json", rope_parameters={"rope_type": "yarn"}), "yarn"),
        (lambda f: change(f / "tokenizer.json", pre_tokenizer=None), "tokenizer is of an unknown"),
        (lambda f: (f / "chat_template.jinja").unlink(), "no chat template"),
        (lambda f: (f / "config.json").write_text("{"), "cannot be converted"),
        (lambda f: max(f.glob("*.safetensors")).unlink(), "not one whole set"),
        (lambda f: os.truncate(min(f.glob("*.safetensors")), 5000), "incomplete"),
    ],
)
def test_a_checkpoint_that_would_convert_wrongly_is_refused(models, checkpoint, spoil, reason):
    spoil(checkpoint)
    with pytest.raises(ModelError, match=reason):
        models.choose(str(checkpoint))
