"""Working through the queue of OCR, speech and captions, which survives any stop."""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from keepsake import moments
from keepsake.errors import KeepsakeError, ModelError, OriginalMissing
from keepsake.ingest import originals, stages, writing
from keepsake.jobs import Job
from keepsake.models import Models
from keepsake.records import Memory, Problem, Stage
from keepsake.sources.file import File, problem
from keepsake.store import media, memories, meta
from keepsake.store.database import Database, Sql
from keepsake.store.media import Piece, Scope, Task

_STEPS: dict[Stage, str] = {
    "ocr": "Reading text in pictures",
    "speech": "Transcribing",
    "captions": "Describing pictures",
}
# Until this machine's own pace is known.
_USUAL_SECONDS: dict[Stage, float] = {"ocr": 1, "speech": 10, "captions": 8}
_PACE = "enrichment.pace"
# One unexplained end may be a power cut. Three are the file's doing.
_MOST_ATTEMPTS = 3
_SAVE_SECONDS = 30
_RECOUNT_SECONDS = 20


def seconds_left(sql: Sql, waiting: Mapping[Stage, int]) -> float:
    pace = _USUAL_SECONDS | meta.setting(sql, _PACE, {})
    return float(sum(pace[stage] * count for stage, count in waiting.items()))


class Enricher:
    def __init__(self, database: Database, models: Models, job: Job) -> None:
        self._database = database
        self._models = models
        self._job = job
        self.problems: list[Problem] = []

    def run(self, scope: Scope) -> None:
        """A stage whose model cannot be had stays queued, and its error is raised at the end."""
        done, counted_at = 0, -float("inf")
        missing: ModelError | None = None
        while True:
            # One task at a time among all processes, or two would begin the same one.
            with self._database.turn("enrich", self._job):
                with self._database.read() as sql:
                    if (task := media.next_task(sql, scope)) is None:
                        break
                    if time.monotonic() - counted_at > _RECOUNT_SECONDS:
                        left, counted_at = Counter(media.waiting(sql, scope)), time.monotonic()
                    estimate = seconds_left(sql, left)
                try:
                    stages.load(task.stage, self._models, self._job)
                except ModelError as error:
                    missing, counted_at = error, -float("inf")
                    scope = replace(scope, stages=[s for s in scope.stages if s != task.stage])
                    continue
                total = done + max(left.total(), 1)
                self._job.report(_STEPS[task.stage], done, total, seconds_left=estimate)
                self._attempt(task)
            done += 1
            left -= Counter([task.stage])
        if missing:
            raise missing

    def _attempt(self, task: Task) -> None:
        with self._database.write() as sql:
            if not (memory := memories.by_number(sql, [task.memory]).get(task.memory)):
                return  # It was erased while the model loaded.
            fingerprint, content = media.kept(sql, task.memory)
            media.note_attempts(sql, task, task.attempts + 1, task.draft)
        if task.attempts >= _MOST_ATTEMPTS:
            self._fail(task, memory, f"Keepsake stopped {task.attempts} times while at it.")
            return
        pieces, started = list(task.draft), time.monotonic()
        try:
            with originals.opened(memory, fingerprint, content) as file:
                self._gather(task, file, pieces)
        except OriginalMissing:
            with self._database.write() as sql:
                media.note_away(sql, task)
        except (KeepsakeError, KeyboardInterrupt) as error:
            with self._database.write() as sql:
                media.note_attempts(sql, task, task.attempts, pieces)
            if isinstance(error, ModelError):
                self._fail(task, memory, str(error))
            else:
                raise
        except Exception as error:  # Decoders and models fail in ways that they do not document.
            self._fail(task, memory, problem(Path(), error).cause)
        else:
            with self._database.write() as sql:
                # The file may have been imported anew meanwhile, and queued again.
                if media.kept(sql, task.memory)[0] == fingerprint and media.finish(sql, task):
                    _store(sql, task, pieces)
                    _note_pace(sql, task.stage, time.monotonic() - started)

    def _gather(self, task: Task, file: File, pieces: list[Piece]) -> None:
        saved_at = time.monotonic()
        reached = pieces[-1][1] if pieces else -1
        for piece in stages.run(task.stage, file, reached, self._models, self._job):
            pieces.append(piece)
            if time.monotonic() - saved_at > _SAVE_SECONDS:
                saved_at = time.monotonic()
                with self._database.write() as sql:
                    media.note_attempts(sql, task, 1, pieces)

    def _fail(self, task: Task, memory: Memory, cause: str) -> None:
        cause = f"{_STEPS[task.stage]} failed. {cause}"
        with self._database.write() as sql:
            media.note_failure(sql, task, cause)
        self.problems.append(Problem(memory.source or "", cause, memory.title))


def _store(sql: Sql, task: Task, pieces: list[Piece]) -> None:
    memory = memories.get(sql, task.memory)
    found = stages.fields(task.stage, pieces, memory)
    # A note on a recording is no correction of a transcript that was not there yet.
    kept = set(memory.edited) - (set() if moments.MARK.search(memory.text) else {"text"})
    values = {name: value for name, value in found.items() if name not in kept}
    writing.revise(sql, task.memory, values, task.stage, "enrich")


def _note_pace(sql: Sql, stage: Stage, seconds: float) -> None:
    pace = meta.setting(sql, _PACE, {})
    pace[stage] = 0.8 * pace.get(stage, seconds) + 0.2 * seconds
    meta.set_setting(sql, _PACE, pace)
