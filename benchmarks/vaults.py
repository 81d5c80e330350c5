"""Putting a benchmark's memories into a vault, and telling which of them came back."""

import json
from collections.abc import Iterable
from pathlib import Path

from benchmarks.bare import Row
from keepsake import Hit, Vault
from keepsake.paths import ASSETS

SAMPLE_LIFE = ASSETS / "sample_life" / "memories.jsonl"


def write_lines(file: Path, rows: Iterable[Row]) -> None:
    with file.open("w", encoding="utf-8") as lines:
        lines.writelines(json.dumps(row) + "\n" for row in rows)


def import_whole(vault: Vault, file: Path, *, vectors: bool = True) -> None:
    """An import carries on past bad records and a missing model, which would skew the figures."""
    if errors := vault.import_paths(file, defer=["vectors"]).errors:
        raise RuntimeError(str(errors[0]))
    if vectors:
        vault.index()


def source_ids(hits: Iterable[Hit]) -> list[str | None]:
    return [hit.memory.source_id for hit in hits]
