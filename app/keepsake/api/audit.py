"""`vault.audit`: exporting what the vault holds, and checking an export and the history."""

from pathlib import Path

from keepsake.api.core import Core
from keepsake.api.facts import Facts
from keepsake.errors import KeepsakeError, ModelError
from keepsake.ingest import writing
from keepsake.ingest.embedding import embed_missing
from keepsake.jobs import Job
from keepsake.models import Embedder
from keepsake.records import EVERYTHING, AuditSummary, Filter, Verification
from keepsake.reports import output, selection, verifying
from keepsake.reports.contents import Contents
from keepsake.store import vectors

# An audit embeds this many new passages itself. More are left to `index`, and it says so.
_LARGEST_BACKLOG = 256


class Audit:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._database = core.database

    def export(
        self,
        file: str | Path,
        *,
        about: str | None = None,
        related: bool = False,
        where: Filter = EVERYTHING,
        job: Job | None = None,
    ) -> AuditSummary:
        """The extension chooses the format. With `related`, the embedder adds to `about`."""
        job = job or Job()
        target = output.checked_target(self._database, file)
        about = about and " ".join(writing.storable(about).split())
        selection.check(about, where)
        embedder = self._embedder(job) if about and related else None
        conflicts = Facts(self._core).conflicts()
        with self._database.read() as sql:
            chosen = selection.select(sql, about, where, embedder, job)
            contents = Contents(sql, chosen, conflicts, job)
            output.write(contents, target)
        counts = {name: count for name, count in contents.counts.items() if name != "history"}
        return AuditSummary(str(target), **counts, selection=chosen.told)

    def verify(self, file: str | Path | None = None) -> Verification:
        """Checks the vault's history, and a JSON audit if one is given."""
        path = None if file is None else Path(file).expanduser()
        if path and path.suffix.lower() in (".html", ".pdf", ".csv"):
            raise KeepsakeError("Only a JSON audit is signed, so only that can be verified.")
        with self._database.read() as sql:
            return verifying.verify(sql, path)

    def _embedder(self, job: Job) -> Embedder | None:
        """An audit starts no download."""
        name = self._core.embedder_name()
        if not self._core.models.ready("embedder"):
            return None
        try:
            embedder = self._core.models.embedder(job)
        except ModelError as error:
            job.notice(f"{error} The audit goes by words alone.")
            return None
        if 0 < self._core.unindexed() <= _LARGEST_BACKLOG:
            embed_missing(self._database, embedder, job)
            self._core.organise(job)
        with self._database.read() as sql:
            return embedder if vectors.exist(sql, name) else None
