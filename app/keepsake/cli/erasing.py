"""`erase`."""

import sys
from pathlib import Path
from typing import Any

import click

from keepsake.cli import options
from keepsake.cli.session import Session, pass_session
from keepsake.cli.terminal import counted, say, say_json, say_memory, warn
from keepsake.records import Erasure

_SHOWN = 10


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--matching", metavar="TEXT", help="All that holds these words, in any case.")
@click.option("--inside-words", is_flag=True, help="Match inside longer words too.")
@click.option("--source", type=Path, metavar="PATH", help="All from this file or folder.")
@click.option("--conversation", metavar="THREAD", help="A whole chat or mail thread.")
@click.option("--person", metavar="NAME", help="What they wrote, mail to them, and their card.")
@click.option("--yes", is_flag=True, help="Erase it, for good.")
@click.option("--receipts", is_flag=True, help="List earlier erasures instead.")
@options.as_json
@pass_session
def erase(
    session: Session, /, ids: tuple[str, ...], yes: bool, receipts: bool, as_json: bool, **by: Any
) -> None:
    """Show what would be erased or, with --yes, erase it so that no byte is left."""
    ways = [ids or None, receipts or None, *(v for k, v in by.items() if k != "inside_words")]
    if sum(way is not None for way in ways) != 1:
        raise click.UsageError(
            "Give ids, or one of --matching, --source, --conversation, --person."
        )
    erasures = session.vault.erasures
    if receipts:
        for receipt in erasures.receipts():
            if as_json:
                say_json(receipt.as_json())
            else:
                state = "" if receipt.finished else " (unfinished)"
                say(f"{receipt.id}  {receipt.time:%Y-%m-%d %H:%M}  {receipt.erased}{state}")
        return
    erasure = erasures.preview(ids, **by)
    if yes and erasure:
        carry_out(session, erasure, as_json)
    elif as_json:
        say_json(erasure.as_json())
    elif erasure:
        show(session, erasure)
        warn("Nothing has been erased. Add --yes to erase it; that cannot be undone.")
    else:
        say("There is nothing to erase.")
    if erasure.similar:
        _mention_similar(erasure)


def show(session: Session, erasure: Erasure) -> None:
    ids = [*erasure.memories, *erasure.questions]
    for memory in session.vault.memories.get_many(ids[:_SHOWN]):
        say_memory(memory, memory.body, lines=1)
    if len(ids) > _SHOWN:
        say(f"… and {len(ids) - _SHOWN:,} more; --json lists them all.", dim=True)
    say(f"This would erase {erasure.tally}.")
    if erasure.tally.traces:
        say("Traces are earlier versions, replies, titles and names of failed files.", dim=True)


def carry_out(session: Session, erasure: Erasure, as_json: bool = False) -> None:
    with session.job() as job:
        receipt = session.vault.erasures.erase(erasure, job)
    if as_json:
        say_json(receipt.as_json())
    else:
        say(f"Erased {receipt.erased}. The receipt is entry {receipt.id} of the history.")
        say(receipt.note)
    if not receipt.finished:
        sys.exit(1)


def _mention_similar(erasure: Erasure) -> None:
    others = counted(len(erasure.similar), "other memory", "other memories")
    if erasure.matching:
        warn(
            f"The text is also in {others}: inside a longer word, which --inside-words takes too, "
            "or in the name of a folder, which --source does."
        )
    else:
        warn(f"The same words are also in {others}: {' '.join(erasure.similar[:_SHOWN])}")


COMMANDS = (erase,)
