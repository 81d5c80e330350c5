"""`vault.exports`: the memories in formats that need no Keepsake."""

from pathlib import Path

from keepsake.jobs import Job
from keepsake.records import EVERYTHING, Export, Filter
from keepsake.store.database import Database


class Exports:
    def __init__(self, database: Database) -> None:
        self._database = database

    def write(
        self, target: str | Path, *, where: Filter = EVERYTHING, job: Job | None = None
    ) -> Export:
        """To a `.jsonl` or `.md` file, or a folder of Markdown files. None of it is encrypted."""
        raise NotImplementedError
