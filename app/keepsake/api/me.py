"""`vault.me`: the names and addresses that are the person's own."""

from collections.abc import Iterable

from keepsake.ingest import own_names, writing
from keepsake.metabolism import triage
from keepsake.records import Identity
from keepsake.store import people
from keepsake.store.database import Database


class Me:
    def __init__(self, database: Database) -> None:
        self._database = database

    def names(self) -> list[str]:
        with self._database.read() as sql:
            return people.own_names(sql)

    def set(self, names: str | Iterable[str]) -> None:
        stripped = (writing.storable(name).strip() for name in writing.one_or_many(names))
        offered = [identity.name for identity in self.candidates()]
        with self._database.write() as sql:
            people.set_own_names(sql, list(dict.fromkeys(filter(None, stripped))))
            triage.look_again(sql)
            people.set_offered_names(sql, [*offered, *people.offered_names(sql)])

    def candidates(self) -> list[Identity]:
        with self._database.read() as sql:
            return own_names.candidates(sql)

    def should_ask(self) -> bool:
        with self._database.read() as sql:
            offered = people.offered_names(sql)
        candidates = self.candidates()
        new = [one for one in candidates if not one.is_me and one.name not in offered]
        # In a chat between two, neither is likelier, and the person still has to be asked.
        unknown = not any(one.is_me and one.memories for one in candidates)
        return any(one.likely or unknown for one in new)
