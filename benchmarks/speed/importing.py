"""Importing, against a bare parse into FTS5 and against the bare embedder."""

import json
import mailbox
import textwrap
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from datetime import datetime
from email.utils import format_datetime
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.bare import KeywordIndex, Row
from benchmarks.measuring import median, print_table, ratio, timed
from benchmarks.speed.synthetic import SyntheticLife, english_words
from benchmarks.vaults import import_whole, write_lines
from keepsake import Vault
from keepsake.ingest.analysis import split
from keepsake.models import Models
from keepsake.recall.wording import passage_for_model

Parser = Callable[[Path], Iterator[Row]]

# More than there are memories to each mail of a synthetic life.
_MEMORIES_PER_MAIL = 20


@click.command("import")
@click.option("--memories", type=click.IntRange(1), default=10_000, show_default=True)
@click.option("--mails", type=click.IntRange(10), default=2_000, show_default=True)
@click.option(
    "--embedded",
    type=click.IntRange(1),
    default=3_000,
    show_default=True,
    help="How many memories to index fully.",
)
@click.option("--rounds", type=click.IntRange(1), default=3, show_default=True)
def importing(memories: int, mails: int, embedded: int, rounds: int) -> None:
    """Import rates, at the given sizes and at ten times them."""
    models = Models()
    life = SyntheticLife(english_words(models))
    with TemporaryDirectory() as scratch:
        lines, mbox = Path(scratch) / "life.jsonl", Path(scratch) / "life.mbox"
        rows = []
        for count in (memories, 10 * memories):
            write_lines(lines, life.memories(count))
            rows.append(_row("JSON Lines", count, *_keyword_seconds(lines, _parse_lines, rounds)))
        for count in (mails, 10 * mails):
            everything = life.memories(count * _MEMORIES_PER_MAIL)
            write_mbox(mbox, islice((row for row in everything if row["kind"] == "email"), count))
            rows.append(_row("mbox", count, *_keyword_seconds(mbox, _parse_mbox, rounds)))
        _print("Searchable by keyword, against a bare parse and FTS5 insert", rows)
        write_lines(lines, life.memories(embedded))
        row = _row("JSON Lines", embedded, *_indexing_seconds(lines, models))
        _print("Fully indexed, Chroma included, against the bare embedder", [row])


def write_mbox(file: Path, mails: Iterable[Row]) -> None:
    with closing(mailbox.mbox(file)) as mbox:
        mbox.clear()
        for mail in mails:
            mbox.add(
                f"From: {mail['author']} <{mail['address']}>\n"
                f"To: {', '.join(mail['recipients'])}\n"
                f"Subject: {mail['title']}\n"
                f"Date: {format_datetime(datetime.fromisoformat(mail['time']))}\n"
                f"Message-ID: <{mail['id']}@example.com>\n"
                "Content-Type: text/plain; charset=utf-8\n\n"
                f"{textwrap.fill(mail['text'])}\n"
            )


def _parse_lines(file: Path) -> Iterator[Row]:
    with file.open(encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def _parse_mbox(file: Path) -> Iterator[Row]:
    with closing(mailbox.mbox(file)) as mbox:
        for mail in mbox:
            yield {
                "id": mail["Message-ID"],
                "author": mail["From"],
                "title": mail["Subject"],
                "text": mail.get_payload(),
            }


def _keyword_seconds(file: Path, parse: Parser, rounds: int) -> tuple[float, float]:
    ours, bare = [], []
    for _ in range(rounds):
        with TemporaryDirectory() as scratch:
            with Vault(Path(scratch) / "vault") as vault:
                ours.append(timed(import_whole, vault, file, vectors=False)[1])
            with closing(KeywordIndex(Path(scratch) / "bare.db")) as index:
                bare.append(timed(index.insert, parse(file))[1])
    return median(ours), median(bare)


def _indexing_seconds(file: Path, models: Models) -> tuple[float, float]:
    embedder = models.embedder()
    # The very model that Keepsake loaded, so that its device and precision are the same.
    network, prefix = embedder._encoder.network, embedder._model.passage_prefix
    network.encode(["The first call is slower than any other."])
    with TemporaryDirectory() as scratch, Vault(scratch, models=models) as vault:
        _, ours = timed(import_whole, vault, file)
        texts = [
            prefix + passage_for_model(memory, *span, "schema")
            for memory in vault.memories.all()
            for span in split(memory.text)
        ]
    return ours, timed(network.encode, texts)[1]


def _row(form: str, count: int, seconds: float, bare_seconds: float) -> list[str]:
    ours, bare = count / seconds, count / bare_seconds
    return [form, f"{count:,}", f"{ours:,.0f}", f"{bare:,.0f}", ratio(ours, bare)]


def _print(title: str, rows: list[list[str]]) -> None:
    print_table(title, ["Format", "Memories", "A second", "Bare", "Rate against bare"], rows)
