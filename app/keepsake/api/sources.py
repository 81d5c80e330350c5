"""`vault.sources`: what was imported, what was not, and which folders are watched."""

import threading
from collections.abc import Callable
from pathlib import Path

from keepsake.api.core import Core
from keepsake.errors import Cancelled, KeepsakeError
from keepsake.ingest import watching
from keepsake.jobs import Job
from keepsake.records import STAGES, ImportReport, Problem, Source
from keepsake.store import files
from keepsake.store.media import Scope


class Sources:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._database = core.database

    def all(self) -> list[Source]:
        with self._database.read() as sql:
            return files.sources(sql)

    def problems(self, path: str | Path) -> list[Problem]:
        with self._database.read() as sql:
            return files.problems(sql, str(Path(path).expanduser().resolve()))

    def watch(self, folder: str | Path, watched: bool = True) -> None:
        """Marks the folder, for `keep_up`. Ceasing to watch it keeps its memories."""
        path = Path(folder).expanduser().resolve()
        if watched and not path.is_dir():
            raise KeepsakeError(f"{path} is not a folder, so it cannot be watched.")
        with self._database.write() as sql:
            if not files.note_watched(sql, files.name(path), watched):
                raise KeepsakeError(f"{path} is not being watched.")

    def keep_up(
        self,
        job: Job,
        on_import: Callable[[ImportReport], None] | None = None,
        *,
        index: bool = False,
    ) -> None:
        """Imports what is new in the watched folders until the job is cancelled.

        Only with `index` does it load models, for the stages that follow an import.
        """
        imported = threading.Event()

        def note(report: ImportReport) -> None:
            imported.set()
            if on_import:
                on_import(report)

        # Beside the watching, so that a day of captions does not keep a new note waiting.
        indexer = threading.Thread(target=self._index_after, args=(imported, job), name="enrich")
        if index:
            indexer.start()
        try:
            watching.watch(self._database, job, note)
        except OSError as error:
            raise KeepsakeError(f"The folders cannot be watched: {error}") from error
        finally:
            job.cancel()
            imported.set()
            if index:
                indexer.join()

    def _index_after(self, imported: threading.Event, job: Job) -> None:
        while imported.wait() and not job.cancelled:
            imported.clear()
            try:
                for problem in self._core.enrich(Scope(STAGES), job):
                    job.notice(str(problem))
                self._core.index(job)
            except Cancelled:
                return
            except KeepsakeError as error:
                job.notice(str(error))
