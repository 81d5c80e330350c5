"""Work that nobody waits for: search by meaning catching up, and models warming up."""

from functools import partial

from PySide6.QtCore import QObject, QTimer

from keepsake.errors import Cancelled, KeepsakeError
from keepsake.jobs import Job
from keepsake.records import Progress, Role
from keepsake.ui.tasks import Lane
from keepsake.ui.widgets.feedback import Action, ProgressStrip
from keepsake.ui.workspace import Workspace

# A note is indexed in a blink, which is not worth a progress bar.
QUIET_MS = 700


class Indexer(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.strip = ProgressStrip("indexProgress")
        self._workspace = workspace
        self._job: Job | None = None
        self._again = False
        self._paused = False
        self._quiet = QTimer(self, singleShot=True, interval=QUIET_MS)
        workspace.changed.connect(self._catch_up)

    def start(self) -> None:
        self._workspace.tasks.run(Lane.BACKGROUND, self, self._workspace.vault.keep_index)
        self._preload("embedder")
        self._catch_up()
        self._preload("reranker")
        self._preload("chat")

    def pause(self) -> None:
        """Give way, until `resume`."""
        self._paused = True
        if self._job:
            self._job.cancel()

    def resume(self) -> None:
        self._paused = False
        self._catch_up()

    def _preload(self, role: Role) -> None:
        models = self._workspace.vault.models
        job = self._workspace.tasks.job(self, lambda _: None, self._workspace.toast.say)

        def load() -> None:
            if models.ready(role):
                models.load(role, job=job)

        # Whatever needs the model will meet the same error, and show it where it matters.
        self._workspace.tasks.run(Lane.BACKGROUND, self, load, failed=lambda _: None, job=job)

    def _catch_up(self) -> None:
        self._again = self._job is not None
        if self._job or self._paused:
            return
        tasks = self._workspace.tasks
        self._job = tasks.job(self, self._report, self._workspace.toast.say)
        self._quiet.start()
        work = partial(self._index, self._job)
        tasks.run(Lane.BACKGROUND, self, work, self._finished, self._failed, self._job)

    def _index(self, job: Job) -> None:
        if self._workspace.vault.unindexed():
            self._workspace.vault.index(job=job)

    def _report(self, progress: Progress) -> None:
        if not self._quiet.isActive():
            self.strip.report(progress)

    def _finished(self, _: None = None) -> None:
        self._job = None
        self.strip.hide()
        if self._again:
            self._catch_up()

    def _failed(self, error: KeepsakeError) -> None:
        if not isinstance(error, Cancelled):
            self._paused = True
            self._workspace.toast.say(
                f"Search finds exact words only, for now. {error}", Action("Try again", self.resume)
            )
        self._finished()
