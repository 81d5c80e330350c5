"""Search by meaning catching up, and models warming up."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from PySide6.QtCore import QTimer, Signal

from keepsake.errors import KeepsakeError
from keepsake.jobs import Job
from keepsake.records import Progress, Role
from keepsake.ui.chore import Chore
from keepsake.ui.enricher import Enricher
from keepsake.ui.tasks import Failed, Lane
from keepsake.ui.widgets.feedback import QUIET_MS, Action, ProgressStrip
from keepsake.ui.workspace import Workspace

# From this many passages on, indexing is worth having the processor to itself.
LONG_RUN = 200


class Indexer(Chore):
    embedder_chosen = Signal()

    def __init__(self, workspace: Workspace, enricher: Enricher) -> None:
        super().__init__(workspace, Lane.BACKGROUND)
        self.strip = ProgressStrip("indexProgress")
        self._enricher = enricher
        self._progress: Progress | None = None
        self._has_right_of_way = False
        self._warming: Future[None] | None = None
        # Topics may be left to sort though no vector is missing. Touched only in its own lane.
        self._unfinished = False
        self._quiet = QTimer(self, singleShot=True, interval=QUIET_MS)
        self._quiet.timeout.connect(self._show_progress)

    def start(self) -> None:
        self._workspace.tasks.run(Lane.BACKGROUND, self, self._vault.keep_index)
        self._workspace.tasks.run(Lane.BACKGROUND, self, self._look_for_topics)
        self._preload(partial(self._load, "embedder"))
        # Ahead of indexing, which can take hours.
        self._warming = self._preload(self._warm)
        self._catch_up()

    def warm_if_cold(self) -> None:
        """For a chat model that was downloaded or chosen after the start."""

        def is_cold() -> bool:
            return not self._vault.models.loaded("chat") and self._can_warm()

        def go_ahead_of_indexing(is_due: bool) -> None:
            if is_due:
                self._interrupt()
                self._warming = self._preload(self._warm)
                self._catch_up()

        if self._warming and self._warming.done():
            tasks = self._workspace.tasks
            tasks.run(Lane.READ, self, is_cold, go_ahead_of_indexing, lambda _: None)

    def use_embedder(self, name: str, failed: Failed | None = None) -> None:
        def start_over(_: None) -> None:
            self._interrupt()
            self.retry()
            self.embedder_chosen.emit()

        self._workspace.write(partial(self._vault.embedders.choose, name), start_over, failed)

    def _preload(self, load: Callable[[Job], None]) -> Future[None]:
        tasks = self._workspace.tasks
        job = tasks.job(self, lambda _: None, self._workspace.toast.say)
        # Whatever needs the model will meet the same error, and show it where it matters.
        return tasks.run(Lane.BACKGROUND, self, partial(load, job), failed=lambda _: None, job=job)

    def _load(self, role: Role, job: Job) -> None:
        if self._vault.models.ready(role):
            self._vault.models.load(role, job=job)

    def _can_warm(self) -> bool:
        # Warming would download whichever of them is missing.
        models = self._vault.models
        roles: list[Role] = ["chat", "embedder"]
        return all(
            map(
                models.ready, [*roles, "reranker", "reader", "checker"] if models.reranks else roles
            )
        )

    def _warm(self, job: Job) -> None:
        if self._can_warm():
            self._vault.warm("chat", job)
        else:
            self._load("reranker", job)

    def _look_for_topics(self) -> None:
        self._unfinished = not self._vault.topics.children() and self._vault.memories.count() > 0

    def _work(self, job: Job) -> None:
        job.raise_if_cancelled()
        if self._unfinished or self._vault.unindexed():
            self._unfinished = True
            self._vault.index(job=job)
            self._unfinished = False

    def _report(self, progress: Progress) -> None:
        if self._progress is None:
            self._quiet.start()
        self._progress = progress
        if progress.unit == "items" and progress.total >= LONG_RUN and not self._has_right_of_way:
            self._has_right_of_way = True
            self._enricher.give_way(self)
        self._show_progress()

    def _show_progress(self) -> None:
        # Each new caption is indexed as it comes, and a bar for every one would flicker for days.
        is_routine = self._enricher.working and not self._has_right_of_way
        if self._progress and not self._quiet.isActive() and not is_routine:
            self.strip.report(self._progress)

    def _ended(self, error: KeepsakeError | None) -> None:
        self._progress = None
        self.strip.hide()
        if self._has_right_of_way:
            self._has_right_of_way = False
            self._enricher.go_on(self)
        if error:
            self._workspace.toast.say(
                f"Search finds exact words only, for now. {error}", Action("Try again", self.retry)
            )
