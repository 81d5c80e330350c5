"""`backup`, `restore` and `export`."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from keepsake.cli import options
from keepsake.cli.session import Session, ask_passphrase, pass_session
from keepsake.cli.terminal import counted, say, say_json, warn
from keepsake.errors import Locked
from keepsake.records import Backup, Filter


@click.command()
@click.argument("file", type=click.Path(readable=False))
@options.as_json
@pass_session
def backup(session: Session, file: str, as_json: bool) -> None:
    """Copy the whole vault to FILE, or to a dated file in a folder."""
    vault = session.vault
    with session.job() as job:
        made = vault.backups.create(file, job)
    if as_json:
        say_json(made.as_json())
        return
    say(f"Wrote and checked {made.file}: {_memories(made.memories)}, {made.bytes / 1e6:,.1f} MB.")
    say("It opens with today's passphrase." if made.locked else "It is not encrypted.", dim=True)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--replace", is_flag=True, help="Also over memories, which go to a snapshot first.")
@options.as_json
@pass_session
def restore(session: Session, file: Path, replace: bool, as_json: bool) -> None:
    """Make the vault what it was when the backup FILE was made."""
    from keepsake import vault

    def attempt(passphrase: str | None) -> Backup:
        with session.job() as job:
            folder = session.lock.folder
            return vault.restore(file, folder, passphrase=passphrase, replace=replace, job=job)

    try:
        restored = attempt(None)
    except Locked:
        if not sys.stdin.isatty():
            raise
        restored = attempt(ask_passphrase())
    if as_json:
        say_json(restored.as_json())
        return
    say(f"Restored {_memories(restored.memories)}, as of {restored.time:%Y-%m-%d %H:%M}.")
    if restored.erased:
        say(f"Left out {_memories(restored.erased)} that you have erased since.")
    if restored.snapshot:
        say(f"What the vault held before is in {restored.snapshot}.")


@click.command()
@click.argument("target", metavar="FILE|FOLDER", type=click.Path(readable=False))
@options.filters
@options.as_json
@pass_session
def export(session: Session, target: str, where: Filter, as_json: bool) -> None:
    """Write the memories to a .jsonl or .md file, or to a folder of Markdown files."""
    vault = session.vault
    with session.job() as job:
        written = vault.exports.write(target, where=where, job=job)
    if vault.lock.is_set:
        warn("The export is not encrypted. A backup would be.")
    if as_json:
        say_json(asdict(written))
    else:
        say(f"Wrote {_memories(written.memories)} to {written.file}.")


def _memories(count: int) -> str:
    return counted(count, "memory", "memories")


COMMANDS = (backup, restore, export)
