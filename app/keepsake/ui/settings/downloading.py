"""A section of Settings whose models can be downloaded."""

from keepsake.errors import Cancelled, KeepsakeError
from keepsake.jobs import Job
from keepsake.records import Progress, Role
from keepsake.ui.tasks import Lane
from keepsake.ui.widgets.controls import Button
from keepsake.ui.widgets.feedback import Action, Callout, ProgressStrip
from keepsake.ui.workspace import Screen, Workspace


class Downloading(Screen):
    def __init__(self, workspace: Workspace, name: str, *roles: Role) -> None:
        super().__init__(workspace, name)
        self._roles = roles
        self._job: Job | None = None
        self.progress = ProgressStrip("downloadProgress", self._cancel)
        self.notice = Callout("modelNotice")
        self.error = Callout("modelError", error=True)
        self.download = Button("Download", self._download, look="primary", icon="download")
        self.download.hide()

    def _offer_download(self, missing: bool) -> None:
        self.download.setVisible(missing and self._job is None)

    def _download(self) -> None:
        def fetch() -> None:
            for role in self._roles:
                self.vault.models.download(role, job=job)

        tasks = self.workspace.tasks
        self._job = job = tasks.job(self, self.progress.report, self.notice.say)
        self.error.hide()
        self.download.hide()
        self.progress.report(Progress("Starting the download"))
        tasks.run(Lane.DOWNLOAD, self, fetch, self._download_ended, self._download_failed, job)

    def _cancel(self) -> None:
        if self._job:
            self._job.cancel()

    def _download_failed(self, error: KeepsakeError) -> None:
        if not isinstance(error, Cancelled):
            self.error.say(str(error), Action("Try again", self._download))
        self._download_ended()

    def _download_ended(self, _: object = None) -> None:
        self._job = None
        self.progress.hide()
        self.refresh()
