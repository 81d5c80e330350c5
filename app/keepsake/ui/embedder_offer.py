"""Offers a multilingual embedder, once, to a vault that would be searched better with one."""

from functools import partial

from keepsake.records import ModelInfo
from keepsake.ui import wording
from keepsake.ui.indexer import Indexer
from keepsake.ui.tasks import LatestRead
from keepsake.ui.widgets.controls import Button
from keepsake.ui.widgets.feedback import Action, Callout
from keepsake.ui.workspace import Workspace

SETTING = "embedder_offered"


class EmbedderOffer(Callout):
    def __init__(self, workspace: Workspace, indexer: Indexer) -> None:
        self.decline = Button("No thanks", lambda: self.hide(), look="quiet", name="decline")
        super().__init__("embedderOffer", self.decline)
        self._workspace = workspace
        self._indexer = indexer
        self._read = LatestRead(workspace.tasks, self)
        indexer.embedder_chosen.connect(self.hide)

    def consider(self) -> None:
        vault = self._workspace.vault

        def suggestion() -> ModelInfo | None:
            return None if vault.settings.get(SETTING) else vault.embedders.suggestion()

        self._read.run(suggestion, self._offer)

    def _offer(self, model: ModelInfo | None) -> None:
        if not model:
            return
        download = "" if model.ready else f" It is a {wording.size(model.download_bytes)} download."
        self.say(
            f"Many of your memories are not in English. {model.title} "
            f"would find them better.{download}",
            Action("Use it", partial(self._indexer.use_embedder, model.name)),
        )
        self._workspace.write(partial(self._workspace.vault.settings.set, SETTING, True))
