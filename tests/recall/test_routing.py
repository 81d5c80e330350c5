import numpy as np
import pytest

from keepsake.recall.routing import Router
from keepsake.store import topics
from tests.topical import EMBEDDER, add, change, erase, fill, notes, rows, scratch_database

VIOLIN = EMBEDDER.embed_query("violin sonata")


@pytest.fixture
def database():
    with scratch_database() as database:
        yield database


def route(database, router, count=20):
    with database.read() as sql:
        return router.route(sql, VIOLIN, count)


def test_a_query_reaches_its_subject_without_meeting_the_whole_vault(database):
    texts = notes(600)
    fill(database, texts)
    found = route(database, Router())
    assert 20 <= len(set(found.numbers)) == len(found.numbers) < 40
    assert all(texts[number - 1].startswith("The violin") for number in found.numbers)
    assert 0 < found.compared < rows(database, "SELECT count(*) FROM topics")[0][0] / 2
    assert np.all(np.diff(found.closeness(found.numbers)) < 1e-6)


def test_closeness_covers_every_trace_and_is_neutral_without_one(database):
    garden, _, violin, *_ = fill(database, notes(80))
    (unfiled,) = add(database, ["The violin again."])
    closeness = route(database, Router()).closeness(np.array([violin, garden, unfiled, 0, 10**6]))
    assert closeness.dtype == np.float32
    assert closeness[0] > closeness[1] != 0
    assert not closeness[2:].any()


def test_an_empty_vault_leads_nowhere(database):
    found = route(database, Router())
    assert (len(found.numbers), found.compared) == (0, 0)
    assert found.closeness(np.array([1, 2])).tolist() == [0, 0]


def test_a_cached_router_agrees_with_a_new_one_after_each_change(database):
    router, everything = Router(), np.arange(400)
    changes = [
        lambda: fill(database, notes(70)),
        lambda: fill(database, notes(30, ["violin"])),
        lambda: change(database, 3, trashed=True),
        lambda: erase(database, 7),
        lambda: change(database, 11, text="Something else."),
        lambda: fill(database, notes(200)),
    ]
    for make in changes:
        make()
        cached, new = route(database, router, 100), route(database, Router(), 100)
        assert cached.numbers.tolist() == new.numbers.tolist()
        assert np.allclose(cached.closeness(everything), new.closeness(everything), atol=1e-4)
    assert {3, 7}.isdisjoint(cached.numbers)


def test_only_the_changed_trace_is_read_again(database, monkeypatch):
    router, read, members = Router(), [], topics.members
    fill(database, notes(150))
    route(database, router)
    fill(database, notes(1))
    monkeypatch.setattr(topics, "members", lambda sql, id: read.append(id) or members(sql, id))
    route(database, router)
    route(database, router)
    assert len(read) == 1


def test_an_older_snapshot_gets_no_newer_memory(database):
    router = Router()
    fill(database, notes(20))
    with database.read() as earlier:
        before = router.route(earlier, VIOLIN, 100).numbers.tolist()
        (new,) = fill(database, ["The violin sonata."])
        assert new in route(database, router, 100).numbers
        assert router.route(earlier, VIOLIN, 100).numbers.tolist() == before
