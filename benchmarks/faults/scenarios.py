"""The work that is interrupted. Each step is acknowledged when it returns."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from unittest.mock import patch

from sqlite_utils import Database, Migrations

from benchmarks.faults.sites import HOMES, PASSPHRASES, Site
from keepsake import Lock
from keepsake.store import schema

SECRETS = ("zanzibarquux", "xylophonist", "quetzalcoatl")
_THINGS = ("parcel", "bicycle", "invoice", "concert", "garden", "dentist", "ferry")

Step = Callable[[Site], object]


@dataclass(frozen=True)
class Scenario:
    steps: list[Step]
    # If so, a step that is cut short has happened wholly or not at all.
    is_atomic: bool = True
    # Of the program, while the steps run and the vault is looked at.
    conditions: Callable[[], AbstractContextManager[object]] = nullcontext


def stock(site: Site) -> None:
    """The vault that every scenario starts from."""
    texts = [_text(number) for number in range(120)]
    texts[10:90:20] = [f"I live in {home} now." for home in HOMES]
    texts[15:75:20] = [f"The password is {secret}, for the cellar." for secret in SECRETS]
    site.vault.import_paths(_written(site.folder / "life.jsonl", texts, "me"))
    for part in range(3):
        texts = [_text(number) for number in range(1000 + 80 * part, 1100 + 80 * part)]
        _written(site.folder / f"part{part}.jsonl", [*texts, "ok", "ok"], "Ana")
    (site.folder / "backups").mkdir()
    site.close()


def _text(number: int) -> str:
    return f"Note {number} is about the {_THINGS[number % 7]} and the {_THINGS[number % 5]}."


def _written(file: Path, texts: list[str], author: str) -> Path:
    with file.open("w") as lines:
        for index, text in enumerate(texts):
            time = f"{1900 + index}-05-01T12:00" if author == "me" else None
            print(json.dumps({"text": text, "author": author, "time": time}), file=lines)
    return file


def _import(part: int, site: Site) -> None:
    # Small batches, so that a kill can fall between two commits of one file.
    with patch("keepsake.ingest.importer._BATCH_RECORDS", 30):
        site.vault.import_paths(site.folder / f"part{part}.jsonl")


def _edits(number: int) -> list[Step]:
    note, edited = f"A new note, number {number}.", f"Note {number}, corrected."
    return [
        lambda site: site.vault.remember(note),
        lambda site: site.vault.memories.edit(site.id_of(_text(number)), text=edited),
        lambda site: site.vault.memories.pin([site.id_of(note), site.id_of(edited)]),
        lambda site: site.vault.memories.trash(site.id_of(_text(100 + number))),
    ]


def _erase(secret: str, site: Site) -> None:
    erasures = site.vault.erasures
    erasures.erase(erasures.preview(matching=secret))


def _lock(site: Site) -> Lock:
    site.close()
    return Lock(site.vault_folder)


def _back_up(name: str, site: Site) -> None:
    site.vault.backups.create(site.folder / "backups" / f"{name}.keepsake")


@contextmanager
def _one_more_format() -> Iterator[None]:
    version, migrations = schema.FORMAT_VERSION + 1, Migrations(schema.migrations.name)
    for released in schema.migrations.pending(Database(memory=True)):
        migrations(name=released.name)(released.fn)

    @migrations()
    def made_up(db: Database) -> None:
        """It would double its rows if it were resumed halfway."""
        db.execute("CREATE TABLE IF NOT EXISTS lengths (memory, length)")
        for row in db.execute("SELECT number, length(text) FROM memories").fetchall():
            db.execute("INSERT INTO lengths VALUES (?, ?)", row)
        db.execute(f"PRAGMA user_version = {version}")

    modules = [module for name, module in sys.modules.items() if name.startswith("keepsake.")]
    with ExitStack() as patches:
        for name, value in {"FORMAT_VERSION": version, "migrations": migrations}.items():
            for module in filter(lambda module: name in vars(module), modules):
                patches.enter_context(patch.object(module, name, value))
        yield


_FIRST, _SECOND = PASSPHRASES
SCENARIOS = {
    "import": Scenario([partial(_import, part) for part in range(3)], is_atomic=False),
    "edit": Scenario([step for number in range(4) for step in _edits(number)]),
    "upkeep": Scenario([lambda site: site.vault.upkeep.run()], is_atomic=False),
    "erase": Scenario([partial(_erase, secret) for secret in SECRETS]),
    "locking": Scenario(
        [
            lambda site: _lock(site).set(_FIRST),
            lambda site: _lock(site).change(_FIRST, _SECOND),
            lambda site: _lock(site).remove(_SECOND),
        ]
    ),
    "migration": Scenario([lambda site: site.vault], conditions=_one_more_format),
    "backup": Scenario(
        [
            partial(_back_up, "monday"),
            lambda site: site.vault.remember("Said between two backups."),
            partial(_back_up, "monday"),
            partial(_back_up, "tuesday"),
            # The next backup is what clears a draft away, so one must follow the last change.
            partial(_back_up, "tuesday"),
        ]
    ),
}
