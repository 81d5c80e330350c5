"""Computing the vectors that are missing. The queue is in SQLite, so it survives any stop."""

from keepsake.jobs import Job
from keepsake.models import Embedder
from keepsake.recall.wording import passage_for_model
from keepsake.store import memories, meta, passages, vectors
from keepsake.store.database import Database

# Enough for the embedder to sort into batches of like length, few enough to stop promptly.
_BATCH = 128


def embed_missing(database: Database, embedder: Embedder, job: Job) -> None:
    with database.read() as sql:
        other_embedder = vectors.embedder(sql) != embedder.name
    if other_embedder:
        with database.write() as sql:
            vectors.use_embedder(sql, embedder.name)
    done = 0
    while True:
        job.raise_if_cancelled()
        with database.read() as sql:
            spans = passages.spans(sql, vectors.unembedded(sql, _BATCH))
            if not spans:
                return
            owners = memories.by_number(sql, {number for number, _, _ in spans.values()})
            job.report(
                "Indexing by meaning", done, done + vectors.count_missing(sql, embedder.name)
            )
            form = meta.form(sql)
        texts = [passage_for_model(owners[n], start, end, form) for n, start, end in spans.values()]
        embedded = embedder.embed_passages(texts)
        with database.write() as sql:
            # Another process may have changed the embedder, and its vectors must not mix with ours.
            if vectors.embedder(sql) != embedder.name:
                return
            vectors.put(sql, list(spans), embedded)
        done += len(spans)
