"""One vault with its surroundings, and all that can be observed of it."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from keepsake import Filter, Vault
from keepsake.api.backups import restore
from keepsake.errors import Locked

PASSPHRASES = ("first passphrase", "second passphrase")
HOMES = ("Porto", "Leeds", "Ghent", "Tartu")

Items = Counter[tuple[Any, ...]]


@dataclass(frozen=True)
class State:
    """It holds no ids or times, so two runs of the same steps end in the same state."""

    stored: Items
    # Work on these passes through values that neither its start nor its end has.
    derived: Items


class Site:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.vault_folder = folder / "vault"
        self.passphrase: str | None = None
        self._vault: Vault | None = None

    @property
    def vault(self) -> Vault:
        """Opened with whichever passphrase it has by now."""
        is_locked = (self.vault_folder / "key.db").exists()
        for passphrase in PASSPHRASES if is_locked else (None,):
            if not self._vault:
                with suppress(Locked):
                    models = _stand_ins(self.folder.with_name("models"))
                    self._vault = Vault(self.vault_folder, passphrase=passphrase, models=models)
                    self.passphrase = passphrase
        if not self._vault:
            raise Locked("No passphrase opens the vault.")
        return self._vault

    def close(self) -> None:
        vault, self._vault = self._vault, None
        if vault:
            vault.close()

    def id_of(self, text: str) -> str:
        return next(memory.id for memory in self.vault.memories.all() if memory.text == text)

    def state(self) -> State:
        vault = self.vault
        stored: Items = Counter([("passphrase", self.passphrase)])
        derived: Items = Counter([("unindexed", vault.unindexed())])
        for memory in (*vault.memories.all(), *vault.memories.all(Filter(trashed=True))):
            changes = [revision.action for revision in vault.memories.history(memory.id)]
            stored["memory", memory.text, memory.pinned, memory.trashed, *changes] += 1
            derived["tier", memory.text, memory.tier] += 1
        stored["receipts", len(vault.erasures.receipts())] += 1
        with vault._database.read() as sql:
            stored.update(sql.execute("SELECT 'format', * FROM pragma_user_version"))
            if sql["lengths"].exists():
                stored.update(sql.execute("SELECT 'length', * FROM lengths"))
            derived.update(sql.execute("SELECT attribute, value, status, valid_to FROM facts"))
            derived.update(sql.execute("SELECT 'claim', value, quote, state FROM claims"))
            derived.update(sql.execute("SELECT 'summary', text FROM summaries"))
        for file in self.folder.rglob("*.keepsake"):
            stored["restorable", file.name, self._count_restored(file)] += 1
        return State(stored, derived)

    def file_names(self) -> set[str]:
        """Without the locks, which are empty and stay."""
        paths = (path for path in self.folder.rglob("*") if path.suffix != ".lock")
        return {str(path.relative_to(self.folder)) for path in paths}

    def _count_restored(self, file: Path) -> int:
        with TemporaryDirectory() as scratch:
            restored = Site(Path(scratch) / "site")
            restore(file, restored.vault_folder, passphrase=self.passphrase)
            with restored.vault as vault:
                return vault.memories.count()


def _stand_ins(folder: Path) -> Any:
    # By name, since the tests have no types to check.
    models = import_module("tests.fakes").FakeModels(folder)
    models.language_model.knows = {"home": HOMES}
    return models
