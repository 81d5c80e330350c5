"""Which memories a `Filter` selects, and the values there are to filter by."""

import json
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from keepsake.records import ME, Facets, Filter, Hit, Memory
from keepsake.store import memories, passages, people, topics, words
from keepsake.store.database import Sql

_FACET_VALUES = 200


def ids(sql: Sql, where: Filter) -> list[str]:
    """Newest first. Then come those without a time, and last what is yet to happen."""
    return _column(sql, "id", where)


def numbers(sql: Sql, where: Filter) -> list[int]:
    return _column(sql, "number", where)


def with_trash(sql: Sql, where: Filter) -> set[int]:
    return {*numbers(sql, where), *numbers(sql, replace(where, trashed=True))}


def in_order(sql: Sql, numbers: list[int]) -> list[str]:
    """Their ids, oldest first."""
    rows = sql.execute(
        "SELECT id FROM memories WHERE number IN (SELECT value FROM json_each(?)) ORDER BY instant",
        [json.dumps(numbers)],
    )
    return [memory_id for (memory_id,) in rows]


def count(sql: Sql, where: Filter) -> int:
    condition, parameters = _condition(sql, where)
    query = f"SELECT count(*) FROM memories WHERE {condition}"
    return int(sql.execute(query, parameters).fetchone()[0])


def holding(
    sql: Sql, wanted: Sequence[Sequence[str]], where: Filter, most: int, oldest_first: bool
) -> tuple[int, list[Hit]]:
    """How many memories have a passage with a term of each group, and the `most` newest or oldest.

    What states nothing is left out, and from a period so is what has only its file's time.
    """
    condition, parameters = _condition(sql, where)
    condition += " AND noise IS NULL"
    if where.since or where.until:
        condition += " AND time_origin != 'file'"
    tables, passage = "memories", "(SELECT min(id) FROM passages WHERE memory = number)"
    if wanted:
        uses = (words.uses(sql, terms) for terms in wanted)
        held = (set(found.passage[found.column != words.PEOPLE].tolist()) for found in uses)
        parameters.insert(0, json.dumps(list(set.intersection(*held))))
        passage = "passage"
        tables = (
            "(SELECT memory, min(id) AS passage FROM passages "
            "WHERE id IN (SELECT value FROM json_each(?)) GROUP BY memory) "
            "CROSS JOIN memories ON number = memory"
        )
    selected = f"FROM {tables} WHERE {condition}"
    (total,) = sql.execute(f"SELECT count(*) {selected}", parameters).fetchone()
    order = "instant NULLS LAST" if oldest_first else "instant DESC"
    rows = sql.execute(
        f"SELECT number, {passage} {selected} ORDER BY {order} LIMIT ?", [*parameters, most]
    ).fetchall()
    found = memories.by_number(sql, [number for number, _ in rows])
    spans = passages.spans(sql, [passage for _, passage in rows])
    return total, [Hit(found[number], *spans.get(one, (0, 0, 0))[1:]) for number, one in rows]


def turns_around(sql: Sql, memory_id: str, reach: int) -> list[Memory]:
    """The message and up to `reach` either side of it, of the same chat and day, in order."""
    rows = sql.execute(
        "SELECT near.number FROM memories AS one "
        "JOIN memories AS near ON near.number BETWEEN one.number - ?2 AND one.number + ?2 "
        "WHERE one.id = ?1 AND near.kind = 'message' AND near.thread = one.thread "
        "AND substr(near.time, 1, 10) = substr(one.time, 1, 10) "
        "AND NOT +near.trashed AND near.noise IS NULL ORDER BY near.instant, near.number",
        [memory_id, reach],
    ).fetchall()
    found = memories.by_number(sql, [number for (number,) in rows])
    return [found[number] for (number,) in rows]


def count_all(sql: Sql) -> int:
    """The trash included."""
    return int(sql.execute("SELECT count(*) FROM memories").fetchone()[0])


def any_memories(sql: Sql) -> bool:
    """The trash included."""
    return bool(sql.execute("SELECT EXISTS (SELECT 1 FROM memories)").fetchone()[0])


def sample_texts(sql: Sql, most: int) -> list[str]:
    """The openings of memories spread evenly over the vault."""
    last = memories.last_id(sql, "memories")
    rows = sql.execute(
        "SELECT substr(text, 1, 1000) FROM memories "
        "WHERE number IN (SELECT value FROM json_each(?)) AND +trashed = 0",
        [json.dumps(list(range(1, last + 1, last // most + 1)))],
    )
    return [text for (text,) in rows]


def facets(sql: Sql) -> Facets:
    def counts(value: str, tables: str = "memories") -> dict[Any, int]:
        return dict(
            sql.execute(
                f"SELECT {value}, count(*) FROM {tables} WHERE +trashed = 0 AND {value} NOT NULL "
                f"GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {_FACET_VALUES}"
            )
        )

    is_me = people.recogniser(sql)
    authors: Counter[str] = Counter()
    for author, address, written in people.authors(sql):
        authors[ME if is_me(author, address) else author] += written
    return Facets(
        kinds=counts("kind"),
        people=dict(authors.most_common(_FACET_VALUES)),
        tags=counts("value", "memories, json_each(tags)"),
        places=counts("place"),
    )


def under(column: str, path: str) -> tuple[str, list[str]]:
    """A condition for paths at or below `path`, as a range so that it can use an index."""
    folder = path.rstrip(os.sep)
    bounds = [folder + os.sep, folder + chr(ord(os.sep) + 1)]
    return f"({column} = ? OR {column} >= ? AND {column} < ?)", [path, *bounds]


def _column(sql: Sql, name: str, where: Filter) -> list[Any]:
    condition, parameters = _condition(sql, where)
    # Or a weekly event would fill the top of every list. A day's grace covers all time zones.
    query = (
        f"SELECT {name}, instant > unixepoch() + 86400 FROM memories WHERE {condition} "
        "ORDER BY instant DESC, number DESC"
    )
    rows = sql.execute(query, parameters)
    coming: list[Any] = []
    past: list[Any] = []
    for value, is_coming in rows:
        (coming if is_coming else past).append(value)
    return past + coming[::-1]


def _condition(sql: Sql, where: Filter) -> tuple[str, list[Any]]:
    clauses = ["trashed = ?"]
    parameters: list[Any] = [where.trashed]

    def require(clause: str, *values: Any) -> None:
        clauses.append(clause)
        parameters.extend(values)

    if where.kinds:
        require("kind IN (SELECT value FROM json_each(?))", json.dumps(where.kinds))
    if where.pinned:
        require("pinned")
    if where.since:
        require("substr(time, 1, 10) >= ?", date.isoformat(where.since))
    if where.until:
        require("substr(time, 1, 10) <= ?", date.isoformat(where.until))
    if where.source:
        clause, bounds = under("path", where.source)
        require(f"file IN (SELECT id FROM files WHERE {clause})", *bounds)
    if where.topic is not None:
        clause, values = topics.condition(where.topic)
        require(clause, *values)
    # These are matched in Python because SQLite folds the case of ASCII letters only.
    if where.person:
        _define(sql, "is_person", people.matcher(sql, where.person))
        require("author NOT NULL AND is_person(author, address)")
    if where.tag:
        tag = where.tag.lstrip("#").casefold() + "/"
        _define(sql, "is_tag", lambda value: f"{value.casefold()}/".startswith(tag))
        require("EXISTS (SELECT 1 FROM json_each(tags) WHERE is_tag(value))")
    if where.place:
        place = where.place.casefold()
        _define(sql, "is_place", lambda value: place in value.casefold())
        require("place NOT NULL AND is_place(place)")
    return " AND ".join(clauses), parameters


def _define(sql: Sql, name: str, function: Callable[..., bool]) -> None:
    sql.conn.create_function(name, -1, function)
