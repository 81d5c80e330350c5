"""Choosing the model that this vault's search by meaning uses."""

from keepsake.errors import KeepsakeError
from keepsake.records import ModelInfo
from keepsake.ui.indexer import Indexer
from keepsake.ui.settings.options import Option, Options
from keepsake.ui.widgets.feedback import Callout
from keepsake.ui.widgets.layouts import column
from keepsake.ui.widgets.text import Label
from keepsake.ui.workspace import Screen, Workspace

ADVICE = (
    "This model finds this vault's memories by meaning. If you choose another, Keepsake downloads "
    "it and indexes them again in the background. You can go on searching meanwhile."
)


class Embedder(Screen):
    def __init__(self, workspace: Workspace, indexer: Indexer) -> None:
        super().__init__(workspace, "embedder")
        self._indexer = indexer
        self._read = self.latest_read()
        self.options = Options()
        self.error = Callout("embedderError", error=True)
        self.setLayout(column(self.options, self.error, Label(ADVICE, "small", wrap=True), gap=14))
        self.options.chosen.connect(self._choose)

    def refresh(self) -> None:
        self._read.run(
            self.vault.embedders.all, self._show, lambda error: self.error.say(str(error))
        )

    def _show(self, models: list[ModelInfo]) -> None:
        self.options.offer(
            (Option.of(m, "Many languages" if m.multilingual else "English") for m in models),
            next(model.name for model in models if model.selected),
        )

    def _choose(self, name: str) -> None:
        def refused(error: KeepsakeError) -> None:
            self.error.say(str(error))
            self.refresh()

        self.error.hide()
        self._indexer.use_embedder(name, refused)
