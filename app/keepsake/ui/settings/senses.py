"""The models that look at pictures and listen to recordings."""

from PySide6.QtWidgets import QWidget

from keepsake.records import ModelInfo, Role
from keepsake.ui.settings.downloading import Downloading
from keepsake.ui.settings.options import Option
from keepsake.ui.widgets.layouts import STRETCH, column, frame, refill, row
from keepsake.ui.widgets.text import Label
from keepsake.ui.workspace import Workspace

JOBS: dict[Role, str] = {"captions": "Describes pictures", "speech": "Transcribes speech"}
ADVICE = (
    "They work in the background, and are downloaded when first needed. "
    "The model that reads text in pictures comes with Keepsake."
)


class Senses(Downloading):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "senses", *JOBS)
        self._read = self.latest_read()
        self._models: list[ModelInfo] = []
        self._list = column(gap=14)
        advice = Label(ADVICE, "small", wrap=True)
        foot = row(advice, self.download, gap=16, grow=advice)
        self.setLayout(column(self._list, self.progress, self.notice, self.error, foot, gap=14))

    def refresh(self) -> None:
        self._read.run(self.vault.models.all, self._show, lambda error: self.error.say(str(error)))

    def _show(self, models: list[ModelInfo]) -> None:
        models = [model for model in models if model.role in JOBS and model.selected]
        self._offer_download(not all(model.ready for model in models))
        if models != self._models:
            self._models = models
            refill(self._list, map(_row, models))


def _row(model: ModelInfo) -> QWidget:
    option = Option.of(model, JOBS[model.role])
    return frame(row(Label(option.title), STRETCH, Label(option.remark, "small")))
