"""Checking a backup's database, copying it under the vault's key, and putting it in place."""

from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import sqlcipher3

from keepsake.errors import VaultError
from keepsake.jobs import Job
from keepsake.store import history, locking, meta, scrubbing
from keepsake.store.backup_file import cancellable
from keepsake.store.database import Sql
from keepsake.store.folder import connect

_PAGES_A_STEP = 2000


def opened(file: Path, key: str | None) -> closing[Sql]:
    return closing(Sql(connect(file, key), execute_plugins=False))


def opens(file: Path, key: str) -> bool:
    with suppress(sqlcipher3.DatabaseError), opened(file, key) as sql:
        return bool(sql.execute("SELECT 1 FROM sqlite_schema").fetchall())
    return False


def is_damage(error: sqlcipher3.DatabaseError) -> bool:
    """As against a busy, full or read-only disk. SQLCipher gives a bad page the plainest code."""
    name = getattr(error, "sqlite_errorname", "")
    return name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR"))


def fault_in(file: Path, key: str | None, job: Job, *, thorough: bool = True) -> str | None:
    try:
        with opened(file, key) as sql, cancellable(sql.conn, job):
            check = "integrity_check" if thorough else "quick_check"
            if (verdict := sql.execute(f"PRAGMA {check}(1)").fetchone()[0]) != "ok":
                return str(verdict).splitlines()[-1]
            if thorough and not history.is_intact(sql):
                return "its history has been altered"
    except sqlcipher3.DatabaseError as error:
        if not is_damage(error):
            raise
        return str(error)
    return None


def copy(file: Path, key: str | None, staged: Path, new_key: str | None, job: Job) -> None:
    with closing(connect(file, key)) as source, cancellable(source, job):
        locking.recrypt(source, staged, new_key)


def count_on_from(live: Sql, staged: Sql) -> None:
    """So that no id that an open window still holds is given to something else."""
    staged.conn.executemany(
        "UPDATE sqlite_sequence SET seq = max(seq, ?2) WHERE name = ?1",
        live.execute("SELECT name, seq FROM sqlite_sequence WHERE name != 'history'"),
    )
    for counter in ("revision", "ratings"):
        highest = max(int(meta.get(sql, counter) or 0) for sql in (live, staged))
        meta.put(staged, counter, highest + 1)


def begin_epoch(staged: Sql) -> None:
    """Every process drops its indexes. A fresh copy has nothing left to scrub."""
    (last,) = staged.execute("SELECT coalesce(max(id), 0) FROM history").fetchone()
    scrubbing.note_due(staged, last)
    scrubbing.note_scrubbed(staged, last)


def overwrite(live: Sql, staged: Sql, when_alone: Callable[[], None], job: Job) -> None:
    """In one transaction. `when_alone` runs once nobody else can write, and sees the old rows."""
    is_alone = False

    def stepped(status: int, remaining: int, total: int) -> None:
        nonlocal is_alone
        if status == sqlcipher3.SQLITE_BUSY:
            raise VaultError("Another program keeps the vault busy. Nothing was changed.")
        if remaining:
            if not is_alone:
                is_alone = True
                when_alone()
            job.report("Restoring", total - remaining, total)
            job.raise_if_cancelled()

    # The last step commits, so there must be one before it.
    (pages,) = staged.execute("PRAGMA page_count").fetchone()
    staged.conn.backup(live.conn, pages=min(_PAGES_A_STEP, pages // 2), progress=stepped)
    # It is done, and a full disk or a slow reader only leaves the log large for a while.
    with suppress(sqlcipher3.OperationalError):
        live.execute("PRAGMA busy_timeout = 2000")
        live.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()


def is_open_elsewhere(file: Path, key: str | None) -> bool:
    with suppress(sqlcipher3.DatabaseError), closing(connect(file, key)) as connection:
        return not locking.is_alone(connection)
    return False
