"""Indexing every memory anew in another form, newest first, a batch at a time."""

from keepsake.ingest import writing
from keepsake.jobs import Job
from keepsake.records import Form
from keepsake.store import memories, meta
from keepsake.store.database import Database, Sql

# The memories numbered up to this one are still indexed in the earlier form.
_UP_TO = "restate_up_to"
_BATCH = 500


def begin(sql: Sql, form: Form) -> None:
    if form != meta.form(sql):
        meta.put(sql, "form", form)
        meta.put(sql, _UP_TO, memories.last_id(sql, "memories"))


def remaining(sql: Sql) -> int:
    return int(meta.get(sql, _UP_TO) or 0)


def finish(database: Database, job: Job) -> None:
    with database.read() as sql:
        total = left = remaining(sql)
    while left:
        job.raise_if_cancelled()
        job.report("Indexing in the chosen form", total - left, total)
        with database.write() as sql:
            last = remaining(sql)
            left = max(last - _BATCH, 0)
            for number, memory in memories.by_number(sql, range(left + 1, last + 1)).items():
                memories.update(sql, number, {})
                writing.reindex(sql, number, memory)
            meta.put(sql, _UP_TO, left)
