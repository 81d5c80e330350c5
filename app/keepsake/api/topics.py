"""`vault.topics`: the tree that the memories have been sorted into."""

from keepsake.ingest.topic_names import Namer
from keepsake.records import Topic
from keepsake.store import memories, topics
from keepsake.store.database import Database, Sql


class Topics:
    """A topic's only child would merely repeat it, so the child's children take its place."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def children(self, parent: int | None = None) -> list[Topic]:
        """Largest first: the domains, or what lies under a topic. Empty if that topic is gone."""
        with self._database.read() as sql:
            return _shown_under(sql, Namer(sql), parent)

    def path(self, memory_id: str) -> list[Topic]:
        """From its domain down. Empty for a memory that is in no topic."""
        with self._database.read() as sql:
            namer = Namer(sql)
            return [
                topic
                for domain, category, trace, _ in topics.paths(
                    sql, [memories.number_of(sql, memory_id)]
                )
                for parent, child in ((None, domain), (domain, category), (category, trace))
                for topic in _shown_under(sql, namer, parent)
                if topic.id == child
            ]


def _shown_under(sql: Sql, namer: Namer, parent: int | None) -> list[Topic]:
    nodes = namer.children(parent)
    if parent is not None and len(nodes) == 1:
        return _shown_under(sql, namer, nodes[0].id)
    return [
        Topic(node.id, node.name or "", node.level, node.memories, _branches(sql, node.id))
        for node in nodes
    ]


def _branches(sql: Sql, topic: int) -> bool:
    below = topics.revisions(sql, topic)
    return _branches(sql, below[0][0]) if len(below) == 1 else bool(below)
