"""The least that keyword search can be: one FTS5 table, ranked by its own BM25."""

import sqlite3
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from keepsake.recall import english

# A memory as a line of the import format holds it.
Row = Mapping[str, Any]


def full_text(row: Row) -> str:
    """Questions name authors and titles, so every baseline is given them too."""
    heading = ", ".join(filter(None, [row.get("author"), row.get("title")]))
    return f"{heading}: {row['text']}" if heading else str(row["text"])


class KeywordIndex:
    def __init__(self, file: Path) -> None:
        self._sql = sqlite3.connect(file)
        self._sql.execute("PRAGMA journal_mode = WAL")
        self._sql.execute(
            "CREATE VIRTUAL TABLE IF NOT EXISTS texts "
            "USING fts5 (id UNINDEXED, text, tokenize = 'porter unicode61')"
        )

    def insert(self, rows: Iterable[Row]) -> None:
        with self._sql:
            self._sql.executemany(
                "INSERT INTO texts VALUES (?, ?)", ((row["id"], full_text(row)) for row in rows)
            )

    def search(self, question: str, k: int) -> list[str]:
        words = dict.fromkeys(english.words(question))
        query = " OR ".join(f'"{word}"' for word in words if word not in english.STOP_WORDS)
        found = self._sql.execute(
            "SELECT id FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT ?", [query or '""', k]
        )
        return [source_id for (source_id,) in found]

    def close(self) -> None:
        self._sql.close()
