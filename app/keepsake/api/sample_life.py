"""The invented life that the demo shows."""

import json

from keepsake.errors import VaultError
from keepsake.ingest.importer import Importer
from keepsake.jobs import Job
from keepsake.paths import ASSETS
from keepsake.store import listing, meta, people
from keepsake.store.database import Database

_FOLDER = ASSETS / "sample_life"
_ABOUT = "sample_life"


def questions(database: Database) -> list[str]:
    """Empty unless this vault is a demo."""
    with database.read() as sql:
        return list(meta.setting(sql, _ABOUT, {}).get("questions", []))


def move_in(database: Database) -> None:
    about = json.loads((_FOLDER / "about.json").read_text(encoding="utf-8"))
    with database.write() as sql:
        if meta.setting(sql, _ABOUT) is None:
            if listing.any_memories(sql):
                raise VaultError(
                    f"The vault in {database.folder} holds memories of your own, and the invented "
                    "ones must not mix with them. Choose another folder for the demo."
                )
            people.set_own_names(sql, [about["name"]])
        meta.set_setting(sql, _ABOUT, about)
    Importer(database, Job()).run([_FOLDER / "memories.jsonl", _FOLDER / "files"])
