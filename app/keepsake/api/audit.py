"""`vault.audit`: exporting what the vault holds, and checking an export and the history."""

from pathlib import Path

from keepsake.api.core import Core
from keepsake.jobs import Job
from keepsake.records import EVERYTHING, AuditSummary, Filter, Verification


class Audit:
    def __init__(self, core: Core) -> None:
        self._core = core

    def export(
        self,
        file: str | Path,
        *,
        about: str | None = None,
        where: Filter = EVERYTHING,
        job: Job | None = None,
    ) -> AuditSummary:
        """The extension chooses the format: .html, .pdf, .json or .csv."""
        raise NotImplementedError

    def verify(self, file: str | Path | None = None) -> Verification:
        """Checks the vault's history, and a JSON audit if one is given."""
        raise NotImplementedError
