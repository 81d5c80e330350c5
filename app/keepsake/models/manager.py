"""Choosing, fetching and loading the models. This is `vault.models`."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

from keepsake.errors import ModelError
from keepsake.jobs import Job
from keepsake.models import hardware
from keepsake.models.captioner import Captioner
from keepsake.models.catalog import (
    CAPTIONER,
    CHAT_MODELS,
    CHECKER,
    DEFAULT_EMBEDDER,
    EMBEDDERS,
    LISTENER,
    READER,
    RERANKER,
    Model,
)
from keepsake.models.chat_model import ChatModel
from keepsake.models.checker import Checker
from keepsake.models.crashes import Crashes
from keepsake.models.encoders import Embedder, Reranker
from keepsake.models.errors import Unavailable
from keepsake.models.hardware import Hardware
from keepsake.models.language_model import LanguageModel
from keepsake.models.listener import Listener
from keepsake.models.messages import Message
from keepsake.models.names import chat_model, check_local, is_local
from keepsake.models.reader import Reader
from keepsake.models.scanner import Scanner
from keepsake.models.server.servers import Servers
from keepsake.models.shelf import Shelf
from keepsake.models.slot import Slot
from keepsake.paths import models_folder
from keepsake.records import ModelInfo, ModelServer, Role, Stage

T = TypeVar("T")

_CHOSEN = "chosen.txt"
# The automatic pick, once it is on disk. Later starts use it without asking the hub for a better.
_PICKED = "picked.txt"


class Models:
    """Cheap to construct, and safe to share between threads."""

    def __init__(self, folder: Path | None = None, *, embedder: str = DEFAULT_EMBEDDER) -> None:
        self.folder = folder or models_folder()
        fixed = (RERANKER, READER, CHECKER, CAPTIONER, LISTENER)
        self._in_use = {model.role: model for model in fixed}
        self.use_embedder(embedder)
        self._shelf = Shelf(self.folder)
        self.crashes = Crashes(self.folder)
        self.servers = Servers(self.folder)
        self._embedder = Slot[Embedder](wanted=lambda model: model.name == self.embedder_name)
        self._reranker = Slot[Reranker]()
        self._chat = Slot[LanguageModel](
            wanted=lambda model: model.name == self._selected("chat").name,
            unload=LanguageModel.close,
        )
        self._reader = Slot[Reader]()
        self._checker = Slot[Checker]()
        self._scanner = Slot[Scanner]()
        self._captioner = Slot[Captioner]()
        self._listener = Slot[Listener]()
        self._slots: dict[Role | Stage, Slot[Any]] = {
            "chat": self._chat,
            "embedder": self._embedder,
            "reranker": self._reranker,
            "reader": self._reader,
            "checker": self._checker,
            "ocr": self._scanner,
            "captions": self._captioner,
            "speech": self._listener,
        }

    def all(self) -> list[ModelInfo]:
        """The models on offer, and the chosen one."""
        server = self.server()
        chat = [] if server else [self._selected("chat")]
        selected = [*chat, *self._in_use.values()]
        local = [
            ModelInfo(
                role=model.role,
                name=model.name,
                title=model.title,
                download_bytes=model.download_bytes,
                ready=self._shelf.find(model) is not None,
                selected=model in selected,
                multilingual=model.multilingual,
            )
            for model in dict.fromkeys([*CHAT_MODELS, *chat, *EMBEDDERS, *selected])
        ]
        if not server:
            return local
        title = f"{server.model} on {server.host}"
        return [ModelInfo("chat", server.address, title, 0, ready=True, selected=True), *local]

    @property
    def embedder_name(self) -> str:
        return self._in_use["embedder"].name

    @property
    def reranks(self) -> bool:
        """The reranker reads English only, and would bury what a multilingual embedder finds."""
        return not self._in_use["embedder"].multilingual

    def use_embedder(self, name: str) -> None:
        """For this process. A vault keeps its own choice, in `vault.embedders`."""
        embedders = {model.name: model for model in EMBEDDERS}
        if name not in embedders:
            raise ModelError(f"{name} is not one of the embedders: {', '.join(embedders)}.")
        self._in_use["embedder"] = embedders[name]

    def choose(self, name: str | None) -> None:
        """Set the chat model for every vault. None picks afresh the one that fits the machine."""
        if not name:
            self._save(_CHOSEN, "")
            self._save(_PICKED, "")
            for model in CHAT_MODELS:
                self.crashes.pardon(model.name)
            self.servers.leave()
            return
        model = chat_model(name)
        if is_local(model):
            check_local(Path(model.name))
        self._save(_CHOSEN, model.name)
        self.crashes.pardon(model.name)
        self.servers.leave()

    def server(self) -> ModelServer | None:
        """The person's own server, if it stands in for the built-in chat model."""
        return self.servers.chosen()

    def chosen(self) -> str | None:
        return os.environ.get("KEEPSAKE_CHAT_MODEL") or self._saved(_CHOSEN)

    def ready(self, role: Role) -> bool:
        """Whether it can be loaded with no download or conversion."""
        if role == "chat" and self.server():
            return True
        return self._shelf.find(self._selected(role)) is not None

    def has_built_in_chat(self) -> bool:
        """Whether one is settled on and on disk. Unlike `ready`, it never starts llama.cpp."""
        name = self.chosen() or self._saved(_PICKED)
        return bool(name and self._shelf.find(chat_model(name)))

    def loaded(self, role: Role | Stage) -> bool:
        if role == "chat" and self.server():
            return True
        return self._slots[role].current() is not None

    def download(self, role: Role, job: Job | None = None) -> None:
        self._install(role, job or Job())

    def load(self, role: Role, job: Job | None = None) -> None:
        loaders = {
            "chat": self.chat,
            "embedder": self.embedder,
            "reranker": self.reranker,
            "reader": self.reader,
            "checker": self.checker,
            "captions": self.captioner,
            "speech": self.listener,
        }
        loaders[role](job)

    def hardware(self) -> str:
        if server := self.server():
            return f"The chat model runs on {server.host}"
        return self._machine().describe()

    def embedder(self, job: Job | None = None) -> Embedder:
        job = job or Job()
        return self._embedder.get(lambda: self._load("embedder", Embedder, job), job)

    def reranker(self, job: Job | None = None) -> Reranker:
        job = job or Job()
        return self._reranker.get(lambda: self._load("reranker", Reranker, job), job)

    def reader(self, job: Job | None = None) -> Reader:
        job = job or Job()
        return self._reader.get(lambda: self._load("reader", Reader, job), job)

    def checker(self, job: Job | None = None) -> Checker:
        job = job or Job()
        return self._checker.get(lambda: self._load("checker", Checker, job), job)

    def chat(self, job: Job | None = None) -> ChatModel:
        """The chat model. After a new choice, the one returned before is closed."""
        job = job or Job()
        return self.servers.chat_model(job) or self._built_in_chat(job)

    def chat_for_upkeep(self, job: Job) -> ChatModel:
        """Upkeep reads the whole vault, so a server gets that work only if the person said so."""
        server = self.server()
        if not server or server.upkeep:
            return self.chat(job)
        if not self.has_built_in_chat():
            raise ModelError(
                f"Upkeep is not sent to {server.host}, and the built-in chat model has not been "
                "downloaded (see Settings, or `keepsake models download chat`)."
            )
        return self._built_in_chat(job)

    def scanner(self, job: Job | None = None) -> Scanner:
        """OCR. Its models come with the program, so it has no role and needs no download."""
        job = job or Job()
        return self._scanner.get(self.crashes.guarding("ocr", "OCR", job)(Scanner), job)

    def captioner(self, job: Job | None = None) -> Captioner:
        job = job or Job()
        return self._captioner.get(lambda: self._load("captions", Captioner, job), job)

    def listener(self, job: Job | None = None) -> Listener:
        job = job or Job()
        return self._listener.get(lambda: self._load("speech", Listener, job), job)

    def forget(self) -> None:
        """Clears what the chat model holds of the memories that it has read."""
        if model := self._chat.current():
            model.forget()

    def unload(self, *roles: Role | Stage) -> None:
        """Free their memory, once no caller holds them. They load again when next asked for."""
        for role in roles:
            self._slots[role].clear()

    def close(self) -> None:
        """Unload what is loaded, stopping a reply that is being written."""
        self.servers.close()
        self.unload(*self._slots)

    def _built_in_chat(self, job: Job) -> LanguageModel:
        return self._chat.get(lambda: self._load("chat", partial(_started, job=job), job), job)

    def _load(self, role: Role, build: Callable[[Model, Path], T], job: Job) -> T:
        model, path = self._install(role, job)
        job.raise_if_cancelled()
        job.report(f"Loading {model.title}")
        with self.crashes.guarding(model.name, model.title, job):
            return build(model, path)

    def _machine(self) -> Hardware:
        """Looking for a GPU starts llama.cpp and the drivers, which can crash as well."""
        with suppress(ModelError), self.crashes.guarding("llama.cpp", "llama.cpp", Job()):
            return hardware.survey()
        import psutil

        return Hardware(psutil.virtual_memory().total, hardware.usable_cores())

    def _install(self, role: Role, job: Job) -> tuple[Model, Path]:
        if role == "chat" and not self.chosen():
            return self._install_automatic(job)
        model = self._selected(role)
        return model, self._shelf.install(model, job)

    def _install_automatic(self, job: Job) -> tuple[Model, Path]:
        best, *fallbacks = self._candidates()
        model = best
        while True:
            try:
                path = self._shelf.install(model, job)
                break
            except Unavailable as error:
                if not fallbacks:
                    raise
                job.notice(f"{error} Trying {fallbacks[0].title} instead of {model.title}.")
                model = fallbacks.pop(0)
        if model != best:
            job.notice(f"Keepsake will keep using {model.title} until you choose a chat model.")
        if self._saved(_PICKED) != model.name:
            self._save(_PICKED, model.name)
        return model, path

    def _selected(self, role: Role) -> Model:
        if role != "chat":
            return self._in_use[role]
        chosen = self.chosen()
        return chat_model(chosen) if chosen else self._candidates()[0]

    def _candidates(self) -> list[Model]:
        """What the automatic pick may be, best first."""
        picked = self._saved(_PICKED)
        settled = [
            model for model in CHAT_MODELS if model.name == picked and self._shelf.find(model)
        ]
        return settled or list(filter(self._machine().fits, CHAT_MODELS))

    def _saved(self, file: str) -> str | None:
        try:
            return os.fsdecode((self.folder / file).read_bytes()).strip() or None
        except (FileNotFoundError, NotADirectoryError):
            return None

    def _save(self, file: str, name: str) -> None:
        # Replaced whole, as other processes read it without a lock.
        draft = self.folder / f"{file}.{uuid4().hex}"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(os.fsencode(name))
            draft.replace(self.folder / file)
        except OSError as error:
            raise ModelError(f"The choice of chat model could not be saved: {error}") from error


def _started(model: Model, path: Path, job: Job) -> LanguageModel:
    """A GPU that is going to crash often does so at its first sum, so that is part of loading."""
    started = LanguageModel(model, path, job)
    try:
        if started.on_gpu:
            started.warm([Message("user", "Hello")], job)
    except BaseException:
        started.close()
        raise
    return started
