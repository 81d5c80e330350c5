"""`vault.embedders`: the model that this vault's search by meaning uses."""

from keepsake.api.core import EMBEDDER_SETTING, Core
from keepsake.recall import english
from keepsake.records import ModelInfo
from keepsake.store import listing, meta

_SAMPLED = 200
_SHARE_NOT_ENGLISH = 0.15


class Embedders:
    def __init__(self, core: Core) -> None:
        self._core = core

    def all(self) -> list[ModelInfo]:
        self._core.embedder_name()
        return [model for model in self._core.models.all() if model.role == "embedder"]

    def choose(self, name: str) -> None:
        """Search goes on, by words at first, while `vault.index` computes the new vectors."""
        self._core.models.use_embedder(name)
        with self._core.database.write() as sql:
            meta.set_setting(sql, EMBEDDER_SETTING, name)

    def suggestion(self) -> ModelInfo | None:
        """A multilingual embedder, if much of the vault is not English and none was chosen yet."""
        with self._core.database.read() as sql:
            if meta.setting(sql, EMBEDDER_SETTING):
                return None
            verdicts = [english.is_english(text) for text in listing.sample_texts(sql, _SAMPLED)]
        foreign = verdicts.count(False)
        if foreign <= _SHARE_NOT_ENGLISH * (foreign + verdicts.count(True)):
            return None
        return next((m for m in self.all() if m.multilingual and not m.selected), None)
