"""Faults to plant in Keepsake, which show that the harness would notice one."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from unittest.mock import patch

from keepsake.store import locking
from keepsake.store.database import Database, Sql

_settle = locking.settle


@contextmanager
def _without_transaction(database: Database) -> Iterator[Sql]:
    yield database._writer


def _dropping_the_log(folder: Path) -> None:
    (folder / "keepsake.db-wal").unlink(missing_ok=True)
    _settle(folder)


PLANTS: dict[str, Callable[[], AbstractContextManager[object]]] = {
    "no-transactions": lambda: patch.object(Database, "write", _without_transaction),
    "log-dropped": lambda: patch.object(locking, "settle", _dropping_the_log),
    "no-scrubbing": lambda: patch.object(Database, "compact", lambda _: True),
}
