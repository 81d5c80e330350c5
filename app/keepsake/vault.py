"""The public API. The window and the command line call nothing below it."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Literal, Self, get_args

from keepsake import paths
from keepsake.api import sample_life
from keepsake.api.audit import Audit
from keepsake.api.backups import Backups, restore
from keepsake.api.chats import Chats
from keepsake.api.core import Core
from keepsake.api.doctor import Doctor
from keepsake.api.embedders import Embedders
from keepsake.api.enrichment import Enrichment
from keepsake.api.erasures import Erasures
from keepsake.api.exports import Exports
from keepsake.api.facts import Facts
from keepsake.api.forms import Forms
from keepsake.api.lock import Lock
from keepsake.api.me import Me
from keepsake.api.memories import Memories
from keepsake.api.originals import Originals
from keepsake.api.settings import Settings
from keepsake.api.sources import Sources
from keepsake.api.topics import Topics
from keepsake.api.upkeep import Upkeep
from keepsake.chat.answering import Answerer
from keepsake.chat.request import Request
from keepsake.errors import Cancelled, KeepsakeError, ModelError
from keepsake.ingest import writing
from keepsake.ingest.importer import Importer
from keepsake.jobs import Job
from keepsake.models import Models
from keepsake.recall.search import Query
from keepsake.records import (
    EVERYTHING,
    STAGES,
    Answer,
    Changes,
    DateOrder,
    Filter,
    Hit,
    ImportReport,
    Memory,
    Record,
)
from keepsake.store import files, memories
from keepsake.store.database import Database
from keepsake.store.media import Scope

__all__ = ["Lock", "Vault", "restore"]


class Vault:
    """One person's memories. Any thread may call it, and several processes may open it."""

    def __init__(
        self,
        folder: str | Path | None = None,
        *,
        passphrase: str | None = None,
        models: Models | None = None,
    ) -> None:
        self.folder = paths.chosen_vault(folder)
        self.models = models or Models()
        self._owns_models = models is None
        self._database = Database(self.folder, passphrase or os.environ.get("KEEPSAKE_PASSPHRASE"))
        self._core = Core(self._database, self.models)
        self._answerer = Answerer(self._core, self._core.facts, self.models)
        self._core.embedder_name()
        self.memories = Memories(self._core)
        self.chats = Chats(self._core, self._answerer)
        self.sources = Sources(self._core)
        self.media = Originals(self._database)
        self.enrichment = Enrichment(self._core)
        self.form = Forms(self._database)
        self.facts = Facts(self._core)
        self.upkeep = Upkeep(self._core)
        self.audit = Audit(self._core)
        self.erasures = Erasures(self._core)
        self.backups = Backups(self._database)
        self.exports = Exports(self._database)
        self.lock = Lock(self.folder)
        self.doctor = Doctor(self._core)
        self.topics = Topics(self._database)
        self.embedders = Embedders(self._core)
        self.me = Me(self._database)
        self.settings = Settings(self._database)
        self.sample_questions = sample_life.questions(self._database)
        self.erasures.finish()

    @classmethod
    def demo(cls, folder: str | Path | None = None, *, models: Models | None = None) -> Self:
        """A separate vault that holds an invented life. Work for models is left queued."""
        vault = cls(folder or paths.vault_folder("demo"), models=models)
        try:
            sample_life.move_in(vault._database)
        except BaseException:
            vault.close()
            raise
        vault.sample_questions = sample_life.questions(vault._database)
        return vault

    @property
    def is_demo(self) -> bool:
        return bool(self.sample_questions)

    def import_paths(
        self,
        paths: str | Path | Iterable[str | Path],
        *,
        defer: Iterable[str] = (),
        date_order: DateOrder | None = None,
        erased_too: bool = False,
        job: Job | None = None,
    ) -> ImportReport:
        job = job or Job()
        deferred = set(writing.one_or_many(defer))
        if unknown := deferred - set(STAGES):
            raise KeepsakeError(f"{min(unknown)!r} is not one of the stages: {', '.join(STAGES)}.")
        if date_order and date_order not in get_args(DateOrder):
            raise KeepsakeError(f"The date order is {' or '.join(get_args(DateOrder))}.")
        roots = writing.resolved(paths)
        report = Importer(self._database, job, date_order, erased_too=erased_too).run(roots)
        scope = Scope([s for s in STAGES if s not in deferred], [*map(files.name, roots)])
        try:
            job.raise_if_cancelled()
            with _unless_model_is_missing(job, "its pictures and recordings wait"):
                report = replace(report, errors=(*report.errors, *self._core.enrich(scope, job)))
            if "vectors" not in deferred:
                with _unless_model_is_missing(job, "the import is found by its words only"):
                    self.index(job)
        except Cancelled:
            return replace(report, cancelled=True)
        return report

    def index(self, job: Job | None = None) -> None:
        """Computes the vectors that are missing."""
        self._core.index(job or Job())

    def unindexed(self) -> int:
        return self._core.unindexed()

    def keep_index(self) -> None:
        """Runs Chroma until `close`, which spares a large vault holding its vectors in memory."""
        self._core.keep_index()

    def warm(
        self, use: Literal["search", "deep", "chat", "short"] = "chat", job: Job | None = None
    ) -> None:
        """Loads all that searching or answering needs, so that the first call is like any other."""
        job = job or Job()
        if use in ("chat", "short"):
            self._answerer.warm(use == "short", job)
        self._core.search(Query("warm"), job, use != "search")

    def remember(self, text: str, *, time: datetime | None = None) -> Memory:
        time = writing.checked_time(time) or datetime.now().astimezone().replace(microsecond=0)
        with self._database.write() as sql:
            return memories.get(sql, writing.add_typed(sql, Record(text, time=time)))

    def search(
        self,
        query: str,
        k: int = 10,
        *,
        deep: bool = False,
        words: bool = False,
        where: Filter = EVERYTHING,
        now: datetime | None = None,
        job: Job | None = None,
    ) -> list[Hit]:
        if k < 1:
            raise KeepsakeError("The number of hits must be at least 1.")
        wanted = Query(query, k, where, (now or datetime.now()).date())
        if words:
            return self._core.recall.search(wanted)
        return self._core.search(wanted, job or Job(), deep)

    def ask(
        self,
        question: str,
        *,
        short: bool = False,
        now: datetime | None = None,
        on_text: Callable[[str], None] | None = None,
        on_sources: Callable[[Sequence[Hit]], None] | None = None,
        job: Job | None = None,
    ) -> Answer:
        today = (now or datetime.now()).date()
        request = Request(writing.checked_text(question), job or Job(), on_text, today, short)
        return self._answerer.answer(replace(request, on_sources=on_sources))[0]

    def undo(self, changes: Changes) -> Changes:
        with self._database.write() as sql:
            redo = writing.undo(sql, changes)
        self._core.organise()
        return redo

    def version(self) -> int:
        return self._database.version()

    def close(self) -> None:
        if self._owns_models:
            self.models.close()
        self._core.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@contextmanager
def _unless_model_is_missing(job: Job, meanwhile: str) -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        job.notice(f"{error} Until it can be loaded, {meanwhile}.")
