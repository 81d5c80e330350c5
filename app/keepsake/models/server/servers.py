"""Trying, choosing and leaving a server. This is `vault.models.servers`."""

import os
from pathlib import Path

from keepsake.errors import ModelError
from keepsake.jobs import Job
from keepsake.models.messages import Message
from keepsake.models.server import setting
from keepsake.models.server.address import api_root, checked_key
from keepsake.models.server.model import ServerModel
from keepsake.models.server.setting import Setting
from keepsake.models.slot import Slot
from keepsake.records import ModelServer

# The least that Ollama gives a model by default. It does not say what it gave.
_CONTEXT_SIZE = 4096
_GREETING, _GREETING_TOKENS = Message("user", "Say hello."), 16
_MOST_NAMED = 20


class Servers:
    """A `key` of None is the saved one if the address is the saved one, and else none."""

    def __init__(self, folder: Path) -> None:
        self.file = folder / "server.json"
        self._slot = Slot[ServerModel](lambda model: model.is_chosen(), ServerModel.close)

    def chosen(self) -> ModelServer | None:
        saved = self._in_force()
        return saved.public if saved else None

    def describe(
        self, address: str, model: str = "", *, key: str | None = None, upkeep: bool = False
    ) -> ModelServer:
        """What `use` would choose. It makes no connection."""
        address = api_root(address)
        return ModelServer(address, model, upkeep, bool(self._key_for(address, key)))

    def models(self, address: str, *, key: str | None = None, job: Job | None = None) -> list[str]:
        address = api_root(address)
        return list(_offered(address, self._key_for(address, key), job or Job()))

    def use(
        self,
        address: str,
        model: str | None = None,
        *,
        key: str | None = None,
        upkeep: bool = False,
        job: Job | None = None,
    ) -> ModelServer:
        """For every vault, once it has answered a greeting. `model` can be left to its only one."""
        if _is_overridden():
            raise ModelError(
                "KEEPSAKE_CHAT_MODEL is set, and would be used instead of a server. Unset it first."
            )
        address = api_root(address)
        tried = _tried(address, model, self._key_for(address, key), upkeep, job or Job())
        setting.write(self.file, tried)
        return tried.public

    def check(self, job: Job | None = None) -> None:
        """Raises unless the chosen server answers a greeting."""
        if not (saved := self._in_force()):
            raise ModelError("No model server is chosen.")
        _tried(saved.address, saved.model, saved.key, saved.upkeep, job or Job())

    def leave(self) -> None:
        """Back to the built-in model. The key is deleted, and a reply under way is stopped."""
        setting.write(self.file, None)
        self.close()

    def chat_model(self, job: Job) -> ServerModel | None:
        if not (saved := self._in_force()):
            return None

        def start() -> ServerModel:
            job.notice(saved.public.notice)
            return ServerModel(saved, lambda: self._in_force() == saved)

        return self._slot.get(start, job)

    def close(self) -> None:
        self._slot.clear()

    def _in_force(self) -> Setting | None:
        return None if _is_overridden() else setting.read(self.file)

    def _key_for(self, address: str, key: str | None) -> str:
        if key is not None:
            return checked_key(key)
        try:
            saved = setting.read(self.file)
        except ModelError:
            # Choosing again is how a damaged setting is mended.
            return ""
        return saved.key if saved and saved.address == address else ""


def _is_overridden() -> bool:
    """The environment can keep everything on this computer, but never turn a server on."""
    return bool(os.environ.get("KEEPSAKE_CHAT_MODEL"))


def _offered(address: str, key: str, job: Job) -> dict[str, int | None]:
    from keepsake.models.server.client import list_models

    job.raise_if_cancelled()
    job.report("Asking the server for its models")
    if not (offered := list_models(address, key, lambda: job.cancelled)):
        raise ModelError(f"{address} has no models yet.")
    return offered


def _tried(address: str, model: str | None, key: str, upkeep: bool, job: Job) -> Setting:
    offered = _offered(address, key, job)
    if not model and len(offered) == 1:
        (model,) = offered
    # Ollama lists "name" as "name:latest".
    name = next((name for name in (model, f"{model}:latest") if name and name in offered), None)
    if name is None:
        problem = f"has no model named {model}" if model else "has several models"
        names = ", ".join(list(offered)[:_MOST_NAMED]) + ", …" * (len(offered) > _MOST_NAMED)
        raise ModelError(f"{address} {problem}. Choose one of: {names}")
    context_size = min(offered[name] or _CONTEXT_SIZE, _CONTEXT_SIZE)
    tried = Setting(address, name, upkeep, context_size, key)
    # llama.cpp lists its models without a key, so only a reply proves the key right.
    job.report(f"Waiting for {name} to say hello")
    ServerModel(tried, lambda: True).generate([_GREETING], max_tokens=_GREETING_TOKENS, job=job)
    job.raise_if_cancelled()
    return tried
