"""Which of a repository's files a model needs."""

import re
from collections.abc import Sequence

from keepsake.errors import ModelError
from keepsake.models.catalog import Model
from keepsake.models.errors import Unavailable

# Names come from the network and become paths, so only known ones are taken.
_SETTINGS = {
    "1_Pooling/config.json",
    "chat_template.jinja",
    "config.json",
    "config_sentence_transformers.json",
    "generation_config.json",
    "modules.json",
    "preprocessor_config.json",
    "sentence_bert_config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
}
# The reader's checkpoint has these in place of tokenizer.json.
_VOCABULARY = {"merges.txt", "vocab.json"}
WEIGHTS = re.compile(r"model(-\d+-of-\d+)?\.safetensors")
_GGUF = re.compile(r"(\w[\w.+-]*/)*\w[\w.+-]*\.gguf")
_SHARD = re.compile(r"-\d{5}-of-\d{5}(?=\.gguf$)")
_PREFERRED_QUANTISATIONS = ("q4_k_m", "q4_0", "q4", "q5", "q6", "q8", "f16")


def split_name(name: str) -> tuple[str, str]:
    """A hub name as its repository and the file within it, which may be empty."""
    owner, repository, *file = name.split("/")
    return f"{owner}/{repository}", "/".join(file)


def select_files(model: Model, names: Sequence[str]) -> list[str]:
    """Settings come before weights, so that a model can be refused before the long download."""
    repository, wanted = split_name(model.name)
    # An "mmproj" file is the image half of a vision model.
    ggufs = sorted(name for name in names if _GGUF.fullmatch(name) and "mmproj" not in name)
    if wanted and wanted not in ggufs:
        raise Unavailable(f"{repository} has no chat model file named {wanted}.")
    if model.role == "chat" and ggufs:
        return shards(wanted or min(ggufs, key=_preference), ggufs)
    weights = sorted(filter(WEIGHTS.fullmatch, names))
    if not weights:
        raise ModelError(f"{repository} has neither GGUF nor safetensors weights.")
    wanted_too = _VOCABULARY if model.role == "reader" else set()
    return sorted((_SETTINGS | wanted_too).intersection(names)) + weights


def shards(gguf: str, names: Sequence[str]) -> list[str]:
    """Those of `names` that make up one model with `gguf`: itself, unless it is split."""
    return [name for name in names if _SHARD.sub("", name) == _SHARD.sub("", gguf)]


def _preference(name: str) -> list[bool]:
    return [quantisation not in name.lower() for quantisation in _PREFERRED_QUANTISATIONS]
