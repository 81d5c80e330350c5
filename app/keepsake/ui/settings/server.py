"""The chosen model server: what is sent there, a test, and the way back."""

from functools import partial

from PySide6.QtWidgets import QWidget

from keepsake.errors import Cancelled, KeepsakeError
from keepsake.jobs import Job
from keepsake.records import ModelServer
from keepsake.ui.settings.server_dialog import ServerDialog
from keepsake.ui.tasks import Lane
from keepsake.ui.widgets.controls import Button
from keepsake.ui.widgets.feedback import Callout, ProgressStrip
from keepsake.ui.widgets.layouts import Flow, column, frame
from keepsake.ui.widgets.text import Label
from keepsake.ui.workspace import Workspace


class ServerPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._servers = workspace.vault.models.servers
        self._server: ModelServer | None = None
        self._job: Job | None = None
        self.disclosure = Label(wrap=True)
        self.warning = Callout("serverWarning", error=True)
        self.passed = Callout("serverPassed")
        self.failed = Callout("serverFailed", error=True)
        self.progress = ProgressStrip("serverProgress", self._stop)
        buttons = Flow(
            Button("Test the connection", self._test, name="testServer"),
            Button("Change…", self.set_up, name="changeServer"),
            Button("Back to the built-in model", self.leave, name="leaveServer"),
        )
        parts = self.disclosure, self.warning, buttons, self.progress, self.passed, self.failed
        self.setLayout(column(frame(look="rule"), *parts, frame(look="rule"), gap=12))
        self.hide()

    def show_server(self, server: ModelServer | None) -> None:
        if server != self._server:
            self._start_over()
        self._server = server
        self.setVisible(server is not None)
        self.disclosure.setText(server.disclosure if server else "")
        self.warning.label.setText(" ".join(server.warnings if server else ()))
        self.warning.setVisible(bool(server and server.warnings))

    def set_up(self) -> None:
        dialog = ServerDialog(self._workspace, self, self._server)
        # Also if it was cancelled, which can come just too late.
        dialog.finished.connect(self._workspace.changed)
        dialog.open()

    def leave(self) -> None:
        self._workspace.write(self._servers.leave)

    def _test(self) -> None:
        def passed(_: None) -> None:
            self.progress.hide()
            self.passed.say("The server answers. Only a greeting was sent.")

        def failed(error: KeepsakeError) -> None:
            self.progress.hide()
            if not isinstance(error, Cancelled):
                self.failed.say(str(error))

        self._start_over()
        tasks = self._workspace.tasks
        self._job = job = tasks.job(self, self.progress.report, self.passed.say)
        tasks.run(Lane.KEY, self, partial(self._servers.check, job), passed, failed, job)

    def _start_over(self) -> None:
        self._stop()
        self.passed.hide()
        self.failed.hide()

    def _stop(self) -> None:
        if self._job:
            self._job.cancel()
