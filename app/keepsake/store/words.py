"""The full-text index. Text is only ever looked up by term, so none of it can be an operator."""

import json
import re
import sys
import threading
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import sqlcipher3
from numpy.typing import NDArray

from keepsake.store.database import Sql
from keepsake.store.schema import TOKENIZER

BODY, ABOUT, PEOPLE = range(3)
# Scripts that are written without spaces: Thai, kana, Han and Hangul.
UNSPACED = re.compile("[\u0e01-\u0e5b\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")

_OFFSETS = 1024
_PACKED_USES = f"""
    SELECT group_concat(
        (doc * 4 + CASE col WHEN 'body' THEN {BODY} WHEN 'about' THEN {ABOUT} ELSE {PEOPLE} END)
        * {_OFFSETS} + min(offset, {_OFFSETS - 1})
    )
    FROM word_uses WHERE term BETWEEN ? AND ?
"""
# Letters that Unicode does not count as accented, but that people type without their stroke.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


@dataclass(frozen=True, slots=True)
class Uses:
    """Every occurrence of a term. Two words are adjacent if their positions differ by one."""

    passage: NDArray[np.int64]
    column: NDArray[np.int64]
    position: NDArray[np.int64]


def searchable(text: str) -> str:
    """The text as it is indexed and looked up. Unspaced scripts become overlapping pairs."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text).casefold().translate(_PLAIN_LETTERS)
    return UNSPACED.sub(
        lambda run: f" {' '.join(run[0][i : i + 2] for i in range(len(run[0])))} ", text
    )


def add(sql: Sql, rows: Iterable[tuple[int, str, str, str]]) -> None:
    """Indexes, or indexes anew, rows of passage id, body, about and people."""
    sql.conn.executemany(
        "INSERT OR REPLACE INTO words (rowid, body, about, people) VALUES (?, ?, ?, ?)",
        ((passage, *map(searchable, columns)) for passage, *columns in rows),
    )


def uses(sql: Sql, terms: Iterable[str], prefixes: Iterable[str] = ()) -> Uses:
    """Of these terms, and of every term that starts with one of the prefixes."""
    ranges = [(term, term) for term in terms] + [(p, p + chr(sys.maxunicode)) for p in prefixes]
    # One packed string crosses into Python many times faster than a row for each use.
    packed = [sql.execute(_PACKED_USES, bounds).fetchone()[0] for bounds in ranges]
    position = np.fromstring(",".join(filter(None, packed)), dtype=np.int64, sep=",")
    if len(ranges) > 1:
        position = np.unique(position)
    passage, column = np.divmod(position // _OFFSETS, 4)
    return Uses(passage, column, position)


def memories_naming(sql: Sql, phrases: Sequence[str]) -> list[int]:
    """The memories that hold any of the phrases, without the trash and what states nothing."""
    passages: set[int] = set()
    for first, *rest in filter(None, terms_of(phrases)):
        found = uses(sql, [first])
        whole = np.ones(len(found.position), np.bool_)
        for distance, term in enumerate(rest, 1):
            whole &= np.isin(found.position + distance, uses(sql, [term]).position)
        passages.update(found.passage[whole].tolist())
    rows = sql.execute(
        "SELECT DISTINCT number FROM passages JOIN memories ON number = memory "
        "WHERE passages.id IN (SELECT value FROM json_each(?)) AND NOT +trashed AND noise IS NULL",
        [json.dumps(list(passages))],
    )
    return [number for (number,) in rows]


def used(sql: Sql, terms: Iterable[str]) -> list[str]:
    """Those of the terms that occur at all."""
    rows = sql.execute(
        "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM word_uses WHERE term = value)",
        [json.dumps(list(terms))],
    )
    return [term for (term,) in rows]


class _Stemmer(threading.local):
    """SQLite offers its tokenizer only through an index, so each thread has a scratch one."""

    def __init__(self) -> None:
        self.scratch = sqlcipher3.connect(":memory:")
        self.scratch.executescript(
            f"""
            CREATE VIRTUAL TABLE texts USING fts5 (text, content = '', tokenize = '{TOKENIZER}');
            CREATE VIRTUAL TABLE terms USING fts5vocab (texts, instance);
            """
        )


_stemmer = _Stemmer()


def terms_of(texts: Sequence[str]) -> list[list[str]]:
    """For each text, the terms that the index would hold for it, in order."""
    terms: list[list[str]] = [[] for _ in texts]
    scratch = _stemmer.scratch
    try:
        scratch.executemany(
            "INSERT INTO texts (rowid, text) VALUES (?, ?)", enumerate(map(searchable, texts))
        )
        for index, term in scratch.execute("SELECT doc, term FROM terms ORDER BY doc, offset"):
            terms[index].append(term)
    finally:
        scratch.rollback()
    return terms
