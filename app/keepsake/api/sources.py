"""`vault.sources`: what was imported, and what was not."""

from pathlib import Path

from keepsake.records import Problem, Source
from keepsake.store import files
from keepsake.store.database import Database


class Sources:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Source]:
        with self._database.read() as sql:
            return files.sources(sql)

    def problems(self, path: str | Path) -> list[Problem]:
        with self._database.read() as sql:
            return files.problems(sql, str(Path(path).expanduser().resolve()))
