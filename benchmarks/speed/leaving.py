"""Backup, restore and export, against a plain copy of the file and a bare dump of its rows."""

import json
import os
import shutil
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.measuring import print_table, ratio, timed
from benchmarks.speed.synthetic import SyntheticLife, english_words
from benchmarks.vaults import import_whole, write_lines
from keepsake import Lock, Vault, restore
from keepsake.models import Models
from keepsake.store.folder import DATABASE_FILE, connect

_PASSPHRASE = "correct horse"


@click.command()
@click.option("--memories", type=click.IntRange(1), default=10_000, show_default=True)
def leaving(memories: int) -> None:
    """Backup, restore and export, at the given size and at ten times it."""
    life = SyntheticLife(english_words(Models()))
    for count in (memories, 10 * memories):
        with TemporaryDirectory() as name:
            scratch = Path(name)
            write_lines(scratch / "life.jsonl", life.memories(count))
            _measure(scratch, count)


def _measure(scratch: Path, count: int) -> None:
    folder, rows = scratch / "vault", []
    backup, lines = scratch / "life.keepsake", scratch / "export.jsonl"

    def add(name: str, call: Callable[[], object], bare: float) -> None:
        seconds = timed(call)[1]
        rows.append([name, f"{seconds:.2f}", f"{bare:.3f}", ratio(seconds, bare)])

    importing = timed(_import, folder, scratch / "life.jsonl")[1]
    copying = timed(_copy, folder / DATABASE_FILE, scratch / "copy.db")[1]
    dumping = timed(_dump, folder / DATABASE_FILE, scratch / "bare.jsonl")[1]
    with Vault(folder) as vault:
        add("Backup", partial(vault.backups.create, backup), copying)
        add("Restore, new vault", partial(restore, backup, scratch / "new"), copying)
        add("Restore, replacing", partial(restore, backup, folder, replace=True), copying)
        add("Export, JSON Lines", partial(vault.exports.write, lines), dumping)
        add("Export, Markdown file", partial(vault.exports.write, scratch / "all.md"), dumping)
        add("Export, Markdown folder", partial(vault.exports.write, scratch / "all"), dumping)
    add("Import of the export", partial(_import, scratch / "moved", lines), importing)
    Lock(folder).set(_PASSPHRASE)
    with Vault(folder, passphrase=_PASSPHRASE) as vault:
        add("Backup, locked", partial(vault.backups.create, backup), copying)
    locked = partial(restore, backup, scratch / "locked", passphrase=_PASSPHRASE)
    add("Restore, locked", locked, copying)
    title = (
        f"{count:,} memories without vectors, {backup.stat().st_size / 1e6:,.0f} MB. Bare is a "
        "synced file copy, SELECT with json.dumps, or the import of the originals"
    )
    print_table(title, ["", "Seconds", "Bare", "Time against bare"], rows)


def _import(folder: Path, file: Path) -> None:
    with Vault(folder) as vault:
        import_whole(vault, file, vectors=False)


def _copy(file: Path, target: Path) -> None:
    with shutil.copyfile(file, target).open("r+b") as stream:
        os.fsync(stream.fileno())


def _dump(file: Path, target: Path) -> None:
    with closing(connect(file, None)) as connection, target.open("w", encoding="utf-8") as stream:
        rows = connection.execute("SELECT * FROM memories")
        names = [column[0] for column in rows.description]
        stream.writelines(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in rows)
