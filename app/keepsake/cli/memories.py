"""`remember`, `edit`, `list`, `show`, `trash` and `untrash`."""

from datetime import datetime
from itertools import islice
from typing import Any

import click

from keepsake.cli import options
from keepsake.cli.session import Session, pass_session
from keepsake.cli.terminal import counted, say, say_json, say_memory, warn
from keepsake.records import EVERYTHING, Filter, Memory

_LISTED = 50


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--time", type=options.iso_time, metavar="ISO", help="When it was. Default: now.")
@options.as_json
@pass_session
def remember(session: Session, text: tuple[str, ...], time: datetime | None, as_json: bool) -> None:
    """Store a note of your own."""
    _show(session.vault.remember(" ".join(text), time=time), as_json)


@click.command()
@click.argument("memory_id", metavar="ID")
@click.option("--text", help="The new text.")
@click.option("--title", help='The new title, or "" for none.')
@click.option("--author", help='The new author, or "" for none.')
@click.option("--place", help='The new place, or "" for none.')
@click.option("--time", type=options.iso_time, metavar="ISO", help="The new time.")
@click.option("--tags", metavar="A,B", help='All of its tags, or "" for none.')
@click.option("--entities", metavar="A,B", help="All the people and things that it names.")
@click.option("--summary", help="Its summary, or a picture's caption.")
@click.option("--description", help="Its descriptive form: one paragraph.")
@click.option("--ocr", help="The text in its pictures.")
@click.option("--pin/--unpin", "pinned", default=None, help="Pinned memories rank higher.")
@options.as_json
@pass_session
def edit(
    session: Session, /, memory_id: str, pinned: bool | None, as_json: bool, **given: Any
) -> None:
    """Correct a memory. Its history keeps what it said before."""
    fields = {name: value for name, value in given.items() if value is not None}
    if not fields and pinned is None:
        raise click.UsageError("Say what to change, such as --text.")
    for name in fields.keys() & {"tags", "entities"}:
        fields[name] = fields[name].split(",")
    memories = session.vault.memories
    memories.edit(memory_id, **fields)
    if pinned is not None:
        memories.pin(memory_id, pinned)
    _show(memories.get(memory_id), as_json)


@click.command("list")
@click.option(
    "-n", "--limit", type=click.IntRange(min=1), help=f"Default: {_LISTED}, or all with --json."
)
@options.filters
@options.as_json
@pass_session
def list_(session: Session, limit: int | None, where: Filter, as_json: bool) -> None:
    """List memories, newest first."""
    memories = session.vault.memories
    if as_json:
        for memory in islice(memories.all(where), limit):
            say_json(memory.as_json())
        return
    ids = memories.ids(where)
    shown = memories.get_many(ids[: limit or _LISTED])
    for memory in shown:
        say_memory(memory, memory.body, lines=1)
    if len(shown) < len(ids):
        warn(f"The newest {len(shown):,} of {len(ids):,}. Use --limit or a filter for others.")
    elif not ids:
        hint = " Try `keepsake import PATH` or `keepsake demo`." if where == EVERYTHING else ""
        warn(f"No memories.{hint}")


@click.command()
@click.argument("memory_id", metavar="ID")
@click.option("--history", is_flag=True, help="Show its changes instead.")
@click.option("--occasion", is_flag=True, help="Show the memories of its trip or day out instead.")
@options.as_json
@pass_session
def show(session: Session, memory_id: str, history: bool, occasion: bool, as_json: bool) -> None:
    """Show one memory in full."""
    if occasion:
        _show_occasion(session, memory_id, as_json)
        return
    if not history:
        _show(session.vault.memories.get(memory_id), as_json)
        return
    for revision in session.vault.memories.history(memory_id):
        if as_json:
            say_json(revision.as_json())
            continue
        say(f"{revision.time:%Y-%m-%d %H:%M}  {revision.action} by {revision.actor}", dim=True)
        for name in sorted(revision.after.keys() - {"edited"}):
            say(f"    {name}: {revision.before[name]} → {revision.after[name]}")


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@pass_session
def trash(session: Session, ids: tuple[str, ...]) -> None:
    """Move memories to the trash, where search and answers do not look."""
    changes = session.vault.memories.trash(ids)
    say(f"Moved {counted(len(changes.memories), 'memory', 'memories')} to the trash.")


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@pass_session
def untrash(session: Session, ids: tuple[str, ...]) -> None:
    """Take memories back out of the trash."""
    changes = session.vault.memories.restore(ids)
    say(f"Restored {counted(len(changes.memories), 'memory', 'memories')}.")


def _show_occasion(session: Session, memory_id: str, as_json: bool) -> None:
    occasion = session.vault.memories.occasion(memory_id)
    if occasion is None:
        warn("It has no place, or no time of its own, so nothing can be linked to it.")
        return
    warn(f"{occasion.place}, {occasion.first} to {occasion.last}")
    for memory in session.vault.memories.get_many(occasion.memories):
        if as_json:
            say_json(memory.as_json())
        else:
            say_memory(memory, memory.body, lines=1)


def _show(memory: Memory, as_json: bool) -> None:
    fields = memory.as_json()
    if as_json:
        say_json(fields)
        return
    for name, value in fields.items():
        if value and name not in ("text", "ocr", "tier"):
            shown = (
                ", ".join(value) if isinstance(value, list) else "yes" if value is True else value
            )
            say(f"{name:>11}  {shown}", dim=True)
    for text in filter(None, (memory.text, memory.ocr)):
        say(f"\n{text}")


COMMANDS = (remember, edit, list_, show, trash, untrash)
