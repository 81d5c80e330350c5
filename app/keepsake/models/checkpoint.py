"""A Llama or Qwen3 checkpoint folder, read without torch and never written to."""

import json
import logging
from pathlib import Path
from typing import Any

import gguf
from gguf.utility import LocalTensor, SafetensorsLocal

from keepsake.errors import ModelError
from keepsake.models.selection import WEIGHTS
from keepsake.models.vocabulary import Vocabulary

_ARCHITECTURES = {
    "LlamaForCausalLM": gguf.MODEL_ARCH.LLAMA,
    "Qwen3ForCausalLM": gguf.MODEL_ARCH.QWEN3,
}
_NUMBER_TYPES = ("F32", "F16", "BF16")

# Without a handler, its remarks on harmless tokenizer quirks would go to stderr.
logging.getLogger("gguf").addHandler(logging.NullHandler())


class Checkpoint:
    """Constructing one checks everything but the weights, which may not have arrived yet."""

    def __init__(self, folder: Path, title: str) -> None:
        self._folder = folder
        self._title = title
        try:
            config = json.loads((folder / "config.json").read_bytes())
            name = (config.get("architectures") or ["unknown"])[0]
            if name not in _ARCHITECTURES:
                raise ValueError(f"its architecture is {name}, not Llama or Qwen3")
            if config.get("quantization_config"):
                raise ValueError("it is already quantised")
            if config.get("hidden_act", "silu") != "silu" or config.get("use_sliding_window"):
                raise ValueError("its layers differ from the standard ones")
            self.architecture = _ARCHITECTURES[name]
            self.layers: int = config["num_hidden_layers"]
            self.width: int = config["hidden_size"]
            self.feed_forward_width: int = config["intermediate_size"]
            self.heads: int = config["num_attention_heads"]
            self.key_heads: int = config.get("num_key_value_heads") or self.heads
            self.head_size: int = config.get("head_dim") or self.width // self.heads
            self.context_size: int = config["max_position_embeddings"]
            self.norm_epsilon: float = config["rms_norm_eps"]
            self.rope = _rope(config)
            self.vocabulary = Vocabulary(folder, config["vocab_size"])
        except FileNotFoundError as error:
            raise self._refusal(f"it has no {Path(error.filename).name}") from error
        except KeyError as error:
            raise self._refusal(f"its settings lack {error}") from error
        except (OSError, ValueError, TypeError, AttributeError) as error:
            raise self._refusal(str(error)) from error

    def tensors(self) -> dict[str, LocalTensor]:
        """The weights of every shard, under their GGUF names."""
        names = gguf.get_tensor_name_map(self.architecture, self.layers)
        tensors = {}
        for name, tensor in self._stored_tensors().items():
            # Older checkpoints store these, though they follow from the settings.
            if name.endswith("rotary_emb.inv_freq"):
                continue
            gguf_name = names.get_name(name, try_suffixes=(".weight", ".bias"))
            if not gguf_name or tensor.dtype not in _NUMBER_TYPES:
                raise self._refusal(f"its tensor {name} ({tensor.dtype}) is of an unknown kind")
            span = tensor.data_range
            if span.offset + span.size > span.filename.stat().st_size:
                raise self._refusal(f"{span.filename.name} is incomplete")
            tensors[gguf_name] = tensor
        return tensors

    def _stored_tensors(self) -> dict[str, LocalTensor]:
        shards = sorted(path for path in self._folder.iterdir() if WEIGHTS.fullmatch(path.name))
        if not shards:
            raise self._refusal("it has no model.safetensors")
        if len(shards) != int(shards[0].stem.partition("-of-")[2] or 1):
            raise self._refusal("its safetensors files are not one whole set")
        try:
            return {
                name: tensor
                for shard in shards
                for name, tensor in SafetensorsLocal(shard).tensors.items()
            }
        except (OSError, ValueError, KeyError) as error:
            raise self._refusal(f"its weights cannot be read: {error}") from error

    def _refusal(self, reason: str) -> ModelError:
        return ModelError(
            f"{self._title} cannot be converted: {reason}. A GGUF file of the model may work."
        )


def _rope(config: dict[str, Any]) -> dict[str, Any]:
    # transformers 5 moved these from "rope_theta" and "rope_scaling" to "rope_parameters".
    given = config.get("rope_parameters") or config.get("rope_scaling") or {}
    kind = given.get("rope_type") or given.get("type") or "default"
    if kind not in ("default", "llama3"):
        raise ValueError(f"it uses {kind} position scaling")
    return {"rope_theta": config.get("rope_theta", 10_000.0), **given, "rope_type": kind}
