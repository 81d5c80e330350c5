"""`search` and `ask`."""

import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from datetime import datetime
from functools import partial
from typing import IO

import click

from keepsake.cli import erasing, options, replies
from keepsake.cli.session import Session, pass_session
from keepsake.cli.terminal import say, say_hit, say_json, warn
from keepsake.errors import Cancelled
from keepsake.records import Answer, Filter, Hit

_batch = click.option(
    "--batch",
    type=click.File(encoding="utf-8-sig", errors="replace"),
    help='A JSON Lines file with a "question" on each line, or - for standard input.',
)


@click.command()
@click.argument("query", nargs=-1)
@click.option("-k", type=click.IntRange(min=1), default=10, help="How many memories. Default: 10.")
@click.option("--deep", is_flag=True, help="Rank as chat does: a little better, and slower.")
@click.option("--words", is_flag=True, help="By words alone, with no wait for a model.")
@_batch
@options.filters
@options.now
@options.as_json
@pass_session
def search(
    session: Session,
    query: tuple[str, ...],
    k: int,
    deep: bool,
    words: bool,
    batch: IO[str] | None,
    where: Filter,
    now: datetime | None,
    as_json: bool,
) -> None:
    """Find memories by their words and meaning."""
    if deep and words:
        raise click.UsageError("Give --deep or --words, not both.")
    questions = _questions(query, batch, as_json)
    vault = session.vault
    if not words:
        with session.job() as job:
            vault.warm("deep" if deep else "search", job)
    for question in questions:
        with session.job() as job:
            started = time.perf_counter()
            hits = vault.search(question, k, deep=deep, words=words, where=where, now=now, job=job)
            ms = round(1000 * (time.perf_counter() - started), 2)
            job.raise_if_cancelled()
        if as_json:
            say_json({"question": question, "hits": [hit.as_json() for hit in hits], "ms": ms})
            continue
        if batch:
            say(f"\n{question}")
        for hit in hits:
            say_hit(hit)
        if not hits:
            warn("Nothing found.")


@click.command()
@click.argument("question", nargs=-1)
@click.option("--short", is_flag=True, help="Answer with a bare phrase.")
@click.option("--why", is_flag=True, help="Also show what was retrieved and read, and the timings.")
@_batch
@options.now
@options.as_json
@pass_session
def ask(
    session: Session,
    question: tuple[str, ...],
    short: bool,
    why: bool,
    batch: IO[str] | None,
    now: datetime | None,
    as_json: bool,
) -> None:
    """Answer a question from your memories, with citations. It is not stored."""
    questions = _questions(question, batch, as_json)
    answer_all(session, questions, as_json, bool(batch), short, now, why)


def answer_all(
    session: Session,
    questions: Iterator[str],
    as_json: bool,
    echo: bool,
    short: bool = False,
    now: datetime | None = None,
    why: bool = False,
) -> None:
    vault = session.vault
    with session.job() as job:
        vault.warm("short" if short else "chat", job)
    for question in questions:
        if echo and not as_json:
            say(f"\n> {question}")
        reply = partial(vault.ask, question, short=short, now=now)
        if show_reply(session, reply, as_json, short, why).stopped:
            raise Cancelled


def show_reply(
    session: Session,
    reply: Callable[..., Answer],
    as_json: bool,
    short: bool = False,
    why: bool = False,
) -> Answer:
    """Streams the text to a terminal, then says what it rests on."""
    streamed: list[str] = []

    def on_text(piece: str) -> None:
        session.progress.clear()
        streamed.append(piece)
        say(piece, newline=False)

    def on_sources(hits: Sequence[Hit]) -> None:
        session.progress.clear()
        replies.announce_sources(hits)

    with session.job() as job:
        answer = reply(
            on_text=on_text if sys.stdout.isatty() and not as_json else None,
            on_sources=on_sources if sys.stderr.isatty() and not as_json else None,
            job=job,
        )
    if as_json:
        say_json(answer.as_json())
        return answer
    if streamed and "".join(streamed).strip() != answer.text:
        say(" [withdrawn: no memory says so]", dim=True)
        streamed.clear()
    say(("" if streamed else answer.text) + (" [stopped]" if answer.stopped else ""))
    # A program that asks for a bare phrase reads nothing else.
    with redirect_stdout(sys.stderr if short else sys.stdout):
        replies.say_grounds(answer)
        if why:
            replies.say_why(answer)
    if answer.to_forget:
        erasure = session.vault.erasures.preview(hit.memory.id for hit in answer.to_forget)
        erasing.show(session, erasure)
        if sys.stdin.isatty() and click.confirm("Erase it, for good?", err=True):
            erasing.carry_out(session, erasure)
    return answer


def _questions(words: tuple[str, ...], batch: IO[str] | None, as_json: bool) -> Iterator[str]:
    if bool(" ".join(words).strip()) == bool(batch):
        raise click.UsageError("Give either a question or --batch FILE.")
    return _read_batch(batch, as_json) if batch else iter([" ".join(words)])


def _read_batch(batch: IO[str], as_json: bool) -> Iterator[str]:
    """A bad line is reported in its place, so that the output still lines up with the input."""
    failed = False
    for number, line in enumerate(batch, 1):
        if not line.strip():
            continue
        try:
            question = json.loads(line)["question"]
        except (ValueError, TypeError, KeyError, RecursionError):
            question = None
        if isinstance(question, str) and question.strip():
            yield question
            continue
        failed = True
        error = f'{batch.name}, line {number}: expected JSON like {{"question": "…"}}.'
        warn(error)
        if as_json:
            say_json({"question": None, "error": error})
    if failed:
        sys.exit(1)


COMMANDS = (search, ask)
