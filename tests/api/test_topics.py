import pytest

from keepsake.api.topics import Topics
from keepsake.errors import NotFound
from keepsake.records import Record
from keepsake.store import topics
from tests.topical import add, change, fill, notes, rows, scratch_database


@pytest.fixture
def database():
    with scratch_database() as database:
        yield database


def ids_under(database, topic):
    clause, parameters = topics.condition(topic.id)
    return [id for (id,) in rows(database, f"SELECT id FROM memories WHERE {clause}", *parameters)]


def test_browsing_filtering_and_paths_agree(database):
    fill(database, notes(150))
    tree = Topics(database)

    def browse(above, total):
        children = tree.children(above[-1].id if above else None)
        sizes = [child.memories for child in children]
        assert sizes == sorted(sizes, reverse=True)
        assert sum(sizes) == total
        assert len({child.name for child in children}) == len(children) > 1
        for child in children:
            ids = ids_under(database, child)
            assert len(ids) == child.memories
            if child.has_children:
                browse([*above, child], child.memories)
            else:
                assert tree.children(child.id) == []
                assert all(tree.path(id) == [*above, child] for id in ids)

    browse([], 150)


def test_the_trash_leaves_counts_and_names_at_once(database):
    secret, _ = fill(database, [Record("The Zanzibar garden.", title="Zanzibar"), "The garden."])
    tree = Topics(database)
    assert "Zanzibar" in tree.children()[0].name
    change(database, secret, trashed=True)
    assert [(topic.name, topic.memories) for topic in tree.children()] == [("Garden", 1)]


def test_what_is_in_no_topic_has_no_path(database):
    add(database, ["Who has the spade?"], noise="question")
    fill(database, [])
    tree = Topics(database)
    assert tree.children() == tree.children(123) == []
    assert tree.path(rows(database, "SELECT id FROM memories")[0][0]) == []
    with pytest.raises(NotFound):
        tree.path("nothing")
