"""`vault.erasures`: previewing and erasing, so that no byte is left."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from keepsake.api.core import Core
from keepsake.erasure import choosing, deleting
from keepsake.erasure.choosing import Wording
from keepsake.errors import KeepsakeError, VaultError
from keepsake.ingest import writing
from keepsake.jobs import Job
from keepsake.records import ME, Erasure, Receipt, Tally
from keepsake.store import auditing, erasing, files, listing, memories, scrubbing

_LONGEST_TEXT = 10_000


class Erasures:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._database = core.database

    def preview(
        self,
        ids: str | Iterable[str] = (),
        *,
        matching: str | None = None,
        inside_words: bool = False,
        source: str | Path | None = None,
        conversation: str | None = None,
        person: str | None = None,
    ) -> Erasure:
        """What would go, the trash included. Give one of the five ways to choose."""
        ids = writing.one_or_many(ids)
        named = [str(one) for one in (matching, source, conversation, person) if one is not None]
        if len(named) + bool(ids) != 1:
            raise KeepsakeError("Choose by ids, a text, a source, a conversation or a person.")
        # Taken at its word, a blank would choose everything.
        if any(map(choosing.is_blank, named)):
            raise KeepsakeError("What is to be erased is empty.")
        if matching and len(matching := writing.storable(matching)) > _LONGEST_TEXT:
            raise KeepsakeError(f"The text to match is longer than {_LONGEST_TEXT:,} characters.")
        path = files.name(writing.resolved(source)[0]) if source else None
        wording = Wording(matching, inside_words) if matching else None
        with self._database.read() as sql:
            similar: set[int] = set()
            if matching and wording:
                similar = erasing.holding(sql, Wording(matching, inside_words=True))
                chosen = erasing.holding(sql, wording, among=similar)
                similar |= erasing.from_paths(sql, wording)
            elif path:
                chosen = choosing.from_source(sql, path)
            elif conversation:
                chosen = choosing.in_conversation(sql, writing.storable(conversation))
            elif person:
                chosen = choosing.of_person(sql, person := writing.storable(person))
                similar = erasing.holding(sql, Wording(person)) if person != ME else similar
            else:
                chosen = {memories.number_of(sql, one) for one in ids}
                similar = choosing.repeating(sql, [*chosen])
            chosen = choosing.with_attachments(sql, chosen)
            questions = erasing.questions_answered_from(sql, chosen)
            return Erasure(
                tuple(listing.in_order(sql, [*chosen])),
                tuple(listing.in_order(sql, [*questions])),
                tuple(listing.in_order(sql, [*similar - chosen - questions])),
                deleting.tally(sql, chosen, wording),
                matching,
                inside_words,
                path if path and files.is_on_record(sql, path) else None,
            )

    def erase(self, erasure: Erasure, job: Job | None = None) -> Receipt:
        """The memories of that preview, and none that has come since. It cannot be undone."""
        job = job or Job()
        if not erasure:
            raise KeepsakeError("There is nothing to erase.")
        wording = Wording(erasure.matching, erasure.inside_words) if erasure.matching else None
        job.report("Erasing")
        with self._database.write() as sql:
            numbers = erasing.existing(sql, erasure.memories)
            entry = deleting.delete(sql, numbers, wording, erasure.source)
            job.raise_if_cancelled()
        self._core.models.forget()
        try:
            self._core.organise()
            scrubbing.scrub(self._database, self._core.chroma, job.without_cancel())
        except VaultError as error:
            job.notice(str(error))
        return next(receipt for receipt in self.receipts() if receipt.id == entry)

    def receipts(self) -> list[Receipt]:
        """Latest first."""
        with self._database.read() as sql:
            scrubbed = scrubbing.last_scrubbed(sql)
            return [
                Receipt(
                    row["entry"],
                    datetime.fromisoformat(row["time"]),
                    Tally(**row["after"]),
                    finished=row["entry"] <= scrubbed,
                )
                for row in [*auditing.erasures(sql)][::-1]
            ]

    def finish(self, job: Job | None = None) -> bool:
        """Completes one that a crash, a full disk or another program held up. Opening does this."""
        with self._database.read() as sql:
            if not scrubbing.is_due(sql):
                return True
        with suppress(VaultError):
            return scrubbing.scrub(self._database, self._core.chroma, job or Job())
        return False
