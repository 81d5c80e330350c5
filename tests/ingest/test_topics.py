from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from keepsake.api.topics import Topics
from keepsake.errors import Cancelled
from keepsake.ingest import topics as filing
from keepsake.ingest.embedding import embed_missing
from keepsake.ingest.topics import organise
from keepsake.jobs import Job
from keepsake.paths import ASSETS
from keepsake.recall.routing import Router
from keepsake.records import Record
from keepsake.store import memories, topics
from keepsake.store.database import Database
from tests.fakes import FakeEmbedder
from tests.topical import (
    EMBEDDER,
    SUBJECTS,
    add,
    change,
    erase,
    fill,
    index,
    notes,
    rows,
    scratch_database,
)


@pytest.fixture
def database():
    with scratch_database() as database:
        yield database


def domain_of(database):
    with database.read() as sql:
        return {number: domain for domain, _, _, number in topics.paths(sql, range(2000))}


def assert_sound(database):
    """Every live memory is filed, and every topic agrees with what lies under it."""
    live = rows(database, "SELECT number FROM memories WHERE NOT trashed AND noise IS NULL")
    assert set(domain_of(database)) == {number for (number,) in live}
    stored = rows(database, "SELECT id, parent, level, memories, name, vector FROM topics")
    assert len({(parent, name) for _, parent, _, _, name, _ in stored}) == len(stored)
    with database.read() as sql:
        for topic, _, level, count, name, vector in stored:
            members = topics.members(sql, topic)
            assert name
            assert count == len(members) > 0
            assert level == topics.LEVELS[len(topics.lineage(sql, topic)) - 1]
            mean = topics.memory_vectors(sql, members)[1].mean(axis=0)
            assert np.allclose(np.frombuffer(vector, "<f4"), mean, atol=1e-4)


class NarrowEmbedder(FakeEmbedder):
    """Like e5, it finds any two texts very much alike."""

    def embed_query(self, text):
        vector = np.append(super().embed_query(text), np.float32(5))
        return vector / np.linalg.norm(vector)


@pytest.mark.parametrize("embedder", [EMBEDDER, NarrowEmbedder("narrow")])
@pytest.mark.parametrize("at_once", [120, 1])
def test_a_domain_keeps_to_one_subject(database, embedder, at_once):
    texts = notes(120)
    for start in range(0, len(texts), at_once):
        add(database, texts[start : start + at_once])
        index(database, embedder)
    assert_sound(database)
    subjects = defaultdict(Counter)
    for number, domain in domain_of(database).items():
        subjects[domain][texts[number - 1].split()[1]] += 1
    assert sum(max(counts.values()) for counts in subjects.values()) >= 114


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["add", "edit", "trash", "restore", "erase"]), st.integers(1, 30)
        ),
        max_size=12,
    ),
    st.booleans(),
)
def test_the_tree_stays_sound_whatever_is_done(steps, index_each_step):
    with scratch_database() as database:
        alive = fill(database, notes(14))
        for action, value in steps:
            number = alive[value % len(alive)]
            if action == "add":
                alive += add(database, notes(value, seed=value))
            elif action == "edit":
                change(database, number, text=" ".join(notes(value, seed=value)))
            elif action == "erase":
                erase(database, number)
                alive.remove(number)
            else:
                change(database, number, trashed=action == "trash")
            if index_each_step:
                index(database)
        index(database)
        assert_sound(database)


@pytest.mark.parametrize("texts", [notes(900), ["ok"] * 900], ids=["varied", "all the same"])
def test_no_topic_grows_without_bound(database, texts):
    for start in range(0, len(texts), 30):
        fill(database, texts[start : start + 30])
    assert_sound(database)
    assert max(rows(database, "SELECT count(*) FROM topics GROUP BY parent"))[0] <= 24
    assert max(rows(database, "SELECT memories FROM topics WHERE level = 'trace'"))[0] <= 14


def test_one_more_memory_touches_one_path(database):
    fill(database, notes(150))
    query = "SELECT id, revision, name FROM topics"
    before = set(rows(database, query))
    fill(database, notes(1))
    assert len(before - set(rows(database, query))) == 3


def test_with_nothing_to_do_nothing_is_written(database, monkeypatch):
    fill(database, notes(20))
    add(database, ["Who has the spade?"], noise="question")
    embed_missing(database, EMBEDDER, Job())
    monkeypatch.setattr(database, "write", lambda: pytest.fail("It took the write lock."))
    organise(database, Job())


def test_an_edited_memory_moves(database):
    garden, *_ = fill(database, notes(80))
    change(database, garden, text="The violin: a sonata and a bow.")
    index(database)
    domains = domain_of(database)
    beside = [n for n, domain in domains.items() if domain == domains[garden] and n != garden]
    assert beside
    assert all(notes(80)[number - 1].startswith("The violin") for number in beside)


def test_a_short_reply_goes_with_its_conversation(database):
    texts = [*notes(1, ["violin"]), "Yes!", *notes(1, ["violin"], seed=1)]
    times = (datetime(2025, 1, 1) + timedelta(minutes=minute) for minute in range(3))
    fill(database, notes(140))
    chat = [Record(a, "message", time=b, thread="Jo") for a, b in zip(texts, times, strict=True)]
    _, reply, _ = fill(database, chat)
    domains = domain_of(database)
    beside = [n for n, domain in domains.items() if domain == domains[reply] and n <= 140]
    assert {notes(140)[number - 1].split()[1] for number in beside} == {"violin:"}


def test_erasing_a_memory_leaves_no_name_or_vector_made_from_it(database):
    secret, *_ = fill(database, [Record("The Zanzibar garden.", title="Zanzibar"), *notes(3)])
    assert "Zanzibar" in str(rows(database, "SELECT name FROM topics"))
    with database.read() as sql:
        ((*path, _),) = topics.paths(sql, [secret])
    erase(database, secret)
    for topic, name, vector in rows(database, "SELECT id, name, vector FROM topics"):
        assert (name is None) == (vector is None) == (topic in path)
    index(database)
    assert_sound(database)
    assert "Zanzibar" not in str(rows(database, "SELECT name FROM topics"))


def test_another_embedder_starts_the_tree_over(database):
    fill(database, notes(40))
    before = set(rows(database, "SELECT id FROM topics"))
    index(database, NarrowEmbedder("narrow"))
    assert before.isdisjoint(rows(database, "SELECT id FROM topics"))
    assert_sound(database)


def test_a_cancelled_run_is_resumed(database, monkeypatch):
    monkeypatch.setattr(filing, "_FILED_AT_ONCE", 60)
    add(database, notes(100))
    embed_missing(database, EMBEDDER, Job())
    job = Job(lambda progress: job.cancel())
    with pytest.raises(Cancelled):
        organise(database, job)
    assert len(domain_of(database)) == 60
    assert all(domain.name for domain in Topics(database).children())
    organise(database, Job())
    assert_sound(database)


def test_two_writers_share_the_work(database, monkeypatch):
    monkeypatch.setattr(filing, "_FILED_AT_ONCE", 16)
    add(database, notes(200))
    embed_missing(database, EMBEDDER, Job())
    other = Database(database.folder)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda each: organise(each, Job()), (database, other)))
    other.close()
    assert_sound(database)


def test_domains_are_named_for_their_subjects(database):
    fill(database, notes(120))
    names = " ".join(domain.name for domain in Topics(database).children()).lower()
    assert all(subject in names for subject in SUBJECTS)


@pytest.mark.real_model
def test_the_sample_life_falls_into_topics_that_lead_to_its_memories(real_vault):
    source = ASSETS / "sample_life" / "memories.jsonl"
    real_vault.import_paths(source)
    database = real_vault._database
    organise(database, Job())
    assert_sound(database)
    domains = Topics(database).children()
    assert 6 <= len(domains) <= 16
    assert sum(domain.memories for domain in domains) == len(source.read_bytes().splitlines())
    assert any("house" in domain.name.lower() for domain in domains)
    query = real_vault.models.embedder().embed_query("What did my blood test show?")
    with database.read() as sql:
        reached = memories.by_number(sql, Router().route(sql, query, 15).numbers.tolist())
    assert any("ferritin" in memory.text for memory in reached.values())
