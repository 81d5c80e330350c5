"""What a person means by a chat model's name: a file, a folder or something on the hub."""

import re
from pathlib import Path

from keepsake.errors import ModelError
from keepsake.models.catalog import CHAT_MODELS, Model
from keepsake.models.selection import split_name

_HUB_NAME = re.compile(r"\w[\w.-]*/(\w[\w.-]*(?<!\.gguf)|(\w[\w.+-]*/)+\w[\w.+-]*\.gguf)")


def chat_model(name: str) -> Model:
    for model in CHAT_MODELS:
        if name in (model.name, split_name(model.name)[0]):
            return model
    path = Path(name).expanduser()
    if _HUB_NAME.fullmatch(name) and not path.exists():
        return Model("chat", name, path.name)
    return Model("chat", str(path.absolute()), path.name or name)


def is_local(model: Model) -> bool:
    return Path(model.name).is_absolute()


def check_local(path: Path) -> None:
    """Raise unless `path` is a chat model's GGUF file, or a checkpoint that can be converted."""
    if path.is_dir():
        from keepsake.models.checkpoint import Checkpoint

        Checkpoint(path, str(path)).tensors()
        return
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise ModelError(
            f"The chat model {path} cannot be read ({error.strerror}). "
            "Choose a GGUF file, a checkpoint folder, or a hub name such as owner/repo."
        ) from error
    if magic != b"GGUF":
        raise ModelError(f"{path} is not a GGUF file.")
    from keepsake.models.tokenizer import Tokenizer

    Tokenizer(path)
