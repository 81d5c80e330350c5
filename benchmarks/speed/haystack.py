"""Building a large vault quickly: only the planted memories go through the embedder."""

from contextlib import closing
from itertools import chain
from pathlib import Path

import numpy as np

from benchmarks.bare import KeywordIndex, full_text
from benchmarks.lives import read_lines
from benchmarks.speed.planted import PLANTED, planted_memories
from benchmarks.speed.synthetic import SyntheticLife
from benchmarks.vaults import SAMPLE_LIFE, import_whole, write_lines
from keepsake import Job, Vault
from keepsake.ingest.embedding import embed_missing
from keepsake.ingest.topics import organise
from keepsake.models import Embedder, Models
from keepsake.store import vectors
from keepsake.store.database import Database
from keepsake.store.vectors import Floats

VAULT, BARE_INDEX = "vault", "bare.db"
_BATCH = 10_000
# This many passages in a row are about one thing, as those of a conversation are.
_RUN = 16
_RIVALS = 3


def build(folder: Path, count: int, words: list[str], models: Models) -> None:
    """A vault of that many memories, and a bare keyword index of the same."""
    file, synthetic = folder / "memories.jsonl", count - len(PLANTED)
    with Vault(folder / VAULT, models=models) as vault, closing(Database(vault.folder)) as database:
        write_lines(file, SyntheticLife(words).memories(synthetic))
        import_whole(vault, file, vectors=False)
        _invent_vectors(database, models.embedder())
        write_lines(file, planted_memories())
        import_whole(vault, file, vectors=False)
        embed_missing(database, models.embedder(), Job())
        organise(database, Job())
    file.unlink()
    with closing(KeywordIndex(folder / BARE_INDEX)) as index:
        index.insert(chain(SyntheticLife(words).memories(synthetic), planted_memories()))


def _invent_vectors(database: Database, embedder: Embedder) -> None:
    real = _unrelated_vectors(embedder)
    chance = np.random.default_rng(0)
    with database.write() as sql:
        vectors.use_embedder(sql, embedder.name)
    while True:
        with database.write() as sql:
            if not (passages := sorted(vectors.unembedded(sql, _BATCH))):
                return
            vectors.put(sql, passages, _clustered(real, len(passages), chance))


def _unrelated_vectors(embedder: Embedder) -> Floats:
    """Of the sample life, less what would become a thousand rival answers to a planted question."""
    real = embedder.embed_passages([full_text(row) for row in read_lines(SAMPLE_LIFE)])
    rivals = [vectors.best(real @ embedder.embed_query(question), _RIVALS) for question in PLANTED]
    return np.delete(real, np.concatenate(rivals), axis=0)


def _clustered(real: Floats, count: int, chance: np.random.Generator) -> Floats:
    """Around real vectors, with their mean and spread.

    An embedder's vectors all lie in one narrow cone. Random ones would be so far from every
    question that the planted memories could not be missed.
    """
    mean = real.mean(axis=0)
    offsets = real - mean
    topics = chance.integers(len(real), size=count // _RUN + 1).repeat(_RUN)[:count]
    noise = chance.standard_normal((count, len(real)), np.float32) @ offsets / len(real) ** 0.5
    invented = mean + (offsets[topics] + noise) / 2**0.5
    return np.asarray(invented / np.linalg.norm(invented, axis=1, keepdims=True))
