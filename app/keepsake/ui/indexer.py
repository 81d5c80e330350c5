"""Work that nobody waits for: search by meaning catching up, and models warming up."""

from collections.abc import Callable
from functools import partial
from typing import get_args

from PySide6.QtCore import QObject, QTimer, Signal

from keepsake.errors import Cancelled, KeepsakeError
from keepsake.jobs import Job
from keepsake.records import Progress, Role
from keepsake.ui.tasks import Failed, Lane
from keepsake.ui.widgets.feedback import Action, ProgressStrip
from keepsake.ui.workspace import Workspace

# A note is indexed in a blink, which is not worth a progress bar.
QUIET_MS = 700


class Indexer(QObject):
    embedder_chosen = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.strip = ProgressStrip("indexProgress")
        self._workspace = workspace
        self._vault = workspace.vault
        self._job: Job | None = None
        self._progress: Progress | None = None
        self._again = False
        self._stalled = False
        self._waiting_for: set[QObject] = set()
        # Topics may be left to sort though no vector is missing. Touched only in its own lane.
        self._unfinished = False
        self._quiet = QTimer(self, singleShot=True, interval=QUIET_MS)
        self._quiet.timeout.connect(self._show_progress)
        workspace.changed.connect(self._catch_up)

    def start(self) -> None:
        self._workspace.tasks.run(Lane.BACKGROUND, self, self._vault.keep_index)
        self._workspace.tasks.run(Lane.BACKGROUND, self, self._look_for_topics)
        self._preload(partial(self._load, "embedder"))
        # Ahead of indexing, which can take hours.
        self._preload(self._warm)
        self._catch_up()

    def give_way(self, to: QObject) -> None:
        """Stop, until `go_on` has been called for everything that was given way to."""
        self._waiting_for.add(to)
        self._interrupt()

    def go_on(self, after: QObject) -> None:
        self._waiting_for.discard(after)
        self._catch_up()

    def retry(self) -> None:
        self._stalled = False
        self._catch_up()

    def use_embedder(self, name: str, failed: Failed | None = None) -> None:
        def start_over(_: None) -> None:
            self._interrupt()
            self.retry()
            self.embedder_chosen.emit()

        self._workspace.write(partial(self._vault.embedders.choose, name), start_over, failed)

    def _interrupt(self) -> None:
        if self._job:
            self._job.cancel()

    def _preload(self, load: Callable[[Job], None]) -> None:
        tasks = self._workspace.tasks
        job = tasks.job(self, lambda _: None, self._workspace.toast.say)
        # Whatever needs the model will meet the same error, and show it where it matters.
        tasks.run(Lane.BACKGROUND, self, partial(load, job), failed=lambda _: None, job=job)

    def _load(self, role: Role, job: Job) -> None:
        if self._vault.models.ready(role):
            self._vault.models.load(role, job=job)

    def _warm(self, job: Job) -> None:
        # Warming would download whichever of them is missing.
        models = self._vault.models
        if all(
            models.ready(role) for role in get_args(Role) if role != "reranker" or models.reranks
        ):
            self._vault.warm("chat", job)
        else:
            self._load("reranker", job)

    def _look_for_topics(self) -> None:
        self._unfinished = not self._vault.topics.children() and self._vault.memories.count() > 0

    def _catch_up(self) -> None:
        self._again = self._job is not None
        if self._job or self._stalled or self._waiting_for:
            return
        tasks = self._workspace.tasks
        self._job = tasks.job(self, self._report, self._workspace.toast.say)
        self._quiet.start()
        work = partial(self._index, self._job)
        tasks.run(Lane.BACKGROUND, self, work, self._finished, self._failed, self._job)

    def _index(self, job: Job) -> None:
        job.raise_if_cancelled()
        if self._unfinished or self._vault.unindexed():
            self._unfinished = True
            self._vault.index(job=job)
            self._unfinished = False

    def _report(self, progress: Progress) -> None:
        self._progress = progress
        self._show_progress()

    def _show_progress(self) -> None:
        if self._progress and not self._quiet.isActive():
            self.strip.report(self._progress)

    def _finished(self, _: None = None) -> None:
        self._job = self._progress = None
        self.strip.hide()
        if self._again:
            self._catch_up()

    def _failed(self, error: KeepsakeError) -> None:
        if not isinstance(error, Cancelled):
            self._stalled = True
            self._workspace.toast.say(
                f"Search finds exact words only, for now. {error}", Action("Try again", self.retry)
            )
        self._finished()
