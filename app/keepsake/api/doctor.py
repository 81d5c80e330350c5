"""`vault.doctor`: checking the vault, and rebuilding whatever is derived and has gone wrong."""

from keepsake.api.core import Core
from keepsake.jobs import Job
from keepsake.records import Finding
from keepsake.store import history


class Doctor:
    def __init__(self, core: Core) -> None:
        self._core = core

    def examine(self, *, repair: bool = True, job: Job | None = None) -> list[Finding]:
        """One finding a topic. No repair deletes or changes a memory."""
        with self._core.database.read() as sql:
            is_intact = history.is_intact(sql)
        return [
            Finding("History", "ok", "Every link of the chain holds.")
            if is_intact
            else Finding("History", "failed", "The chain is broken."),
            Finding("Hardware", "ok", self._core.models.hardware()),
        ]
