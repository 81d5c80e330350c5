"""Taking the bytes of deleted rows out of the vault's files. It is repeated until it succeeds."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from keepsake.jobs import Job
from keepsake.store import listing, meta
from keepsake.store.chroma import ChromaIndex
from keepsake.store.database import Database, Sql
from keepsake.store.folder import SNAPSHOTS, explaining_errors

# The last erasure's receipt, and that of the last one that has been scrubbed.
_ERASED, _SCRUBBED = "erased", "scrubbed"
# Past this share of the memories, building the word index anew is quicker than cleaning it.
_MOST_CLEANED = 0.005
_INDEX_PATIENCE_SECONDS, _POLL_SECONDS = 15, 0.1


def note_due(sql: Sql, receipt: int) -> None:
    """A new epoch also has every process drop the indexes that it holds."""
    meta.put(sql, "epoch", secrets.token_hex(8))
    meta.put(sql, _ERASED, receipt)


def note_scrubbed(sql: Sql, receipt: int) -> None:
    meta.put(sql, _SCRUBBED, receipt)


def last_scrubbed(sql: Sql) -> int:
    return int(meta.get(sql, _SCRUBBED) or 0)


def is_due(sql: Sql) -> bool:
    return int(meta.get(sql, _ERASED) or 0) > last_scrubbed(sql)


@contextmanager
def deleting_words(sql: Sql, memories: int) -> Iterator[None]:
    """Around a deletion of that many memories. Afterwards the word index holds no part of them."""
    is_bulk = memories > _MOST_CLEANED * listing.count_all(sql)
    setting = "INSERT INTO words (words, rank) VALUES ('secure-delete', ?)"
    sql.execute(setting, [not is_bulk])
    yield
    sql.execute(setting, [True])
    if is_bulk or _has_stale_signposts(sql):
        sql.execute("INSERT INTO words (words) VALUES ('rebuild')")


def scrub(database: Database, index: ChromaIndex, job: Job) -> bool:
    """False if another program still holds some of it open."""
    with database.turn("scrub", job):
        with database.read() as sql:
            receipt, due = meta.get(sql, _ERASED), is_due(sql)
        if not due:
            return True
        job.report("Overwriting what is erased")
        with explaining_errors(database.folder), suppress(FileNotFoundError):
            shutil.rmtree(database.folder / SNAPSHOTS)
        index.discard_if_stale()
        is_clean = database.compact()
        for _ in range(round(_INDEX_PATIENCE_SECONDS / _POLL_SECONDS)):
            if index.discard_if_stale() or job.wait(_POLL_SECONDS):
                break
        if is_clean := is_clean and index.discard_if_stale():
            with database.write() as sql:
                note_scrubbed(sql, receipt)
        return is_clean


def _has_stale_signposts(sql: Sql) -> bool:
    """FTS5 finds each page by the start of its first term, and keeps that when the term goes."""
    # A commit would write out what is pending, and so does a savepoint.
    sql.execute("SAVEPOINT flush")
    sql.execute("RELEASE flush")
    query = """
        SELECT 1 FROM (SELECT CAST(substr(term, 2) AS TEXT) AS start FROM words_idx)
        WHERE length(start) > 1 AND NOT EXISTS (
            SELECT 1 FROM word_uses WHERE term >= start AND term < start || CAST(x'ff' AS TEXT)
        )
        LIMIT 1
    """
    return bool(sql.execute(query).fetchall())
