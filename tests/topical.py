"""Vaults with a few plain subjects, for the tests of topics, routing and feedback."""

import random
import tempfile
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from keepsake.ingest import writing
from keepsake.ingest.analysis import analyse
from keepsake.ingest.embedding import embed_missing
from keepsake.ingest.topics import organise
from keepsake.jobs import Job
from keepsake.records import Answer, Hit, Record
from keepsake.store import conversations, memories
from keepsake.store.database import Database
from tests.fakes import FakeEmbedder

EMBEDDER = FakeEmbedder("fake")
SUBJECTS = {
    "garden": ["compost", "tulips", "hedge", "spade", "seedlings", "greenhouse"],
    "sailing": ["harbour", "rudder", "anchor", "tide", "dinghy", "compass"],
    "violin": ["rosin", "sonata", "orchestra", "bow", "scales", "concerto"],
    "dentist": ["molar", "crown", "floss", "enamel", "braces", "toothache"],
}


def notes(count, subjects=tuple(SUBJECTS), seed=0):
    """Each opens with "The" and its subject; the subjects take turns."""
    pick = random.Random(seed).sample
    chosen = (subjects[index % len(subjects)] for index in range(count))
    return ["The {}: a {} and a {}.".format(name, *pick(SUBJECTS[name], 2)) for name in chosen]


@contextmanager
def scratch_database():
    with tempfile.TemporaryDirectory() as folder:
        database = Database(Path(folder))
        # Property tests commit thousands of times.
        database._writer.execute("PRAGMA synchronous = OFF")
        try:
            yield database
        finally:
            database.close()


def add(database, texts, noise=None):
    records = [Record(text) if isinstance(text, str) else text for text in texts]
    with database.write() as sql:
        return list(writing.add(sql, [(each, analyse(each)) for each in records], noise=noise))


def index(database, embedder=EMBEDDER):
    embed_missing(database, embedder, Job())
    organise(database, Job())


def fill(database, texts):
    numbers = add(database, texts)
    index(database)
    return numbers


def change(database, number, **values):
    with database.write() as sql:
        writing.revise(sql, number, values, "me", "edit")


def erase(database, number):
    with database.write() as sql:
        sql.execute("DELETE FROM memories WHERE number = ?", [number])


def answer(database, cited, shown=()):
    """Stores a turn whose reply cites these memories, and returns its id."""
    (question,) = add(database, ["Well?"], noise="question")
    with database.write() as sql:
        citations, others = ([Hit(memories.get(sql, n), 0, 1) for n in ns] for ns in (cited, shown))
        turn = conversations.begin_turn(sql, "chat", "Chat", question, datetime(2025, 1, 1))
        conversations.finish_turn(sql, turn, Answer("", "So.", citations=tuple(citations)), others)
    return turn


def rows(database, query, *parameters):
    with database.read() as sql:
        return sql.execute(query, parameters).fetchall()
