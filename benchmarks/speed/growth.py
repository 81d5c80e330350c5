"""Searching a large vault, against one bare BM25 query on the same text."""

import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, TypeVar

import click
import psutil

from benchmarks.bare import KeywordIndex
from benchmarks.measuring import K, Search, latency, p95, print_table, ratio, timed
from benchmarks.speed import haystack
from benchmarks.speed.planted import PLANTED
from benchmarks.speed.synthetic import NOW, SyntheticLife, english_words
from benchmarks.vaults import source_ids
from keepsake import Vault
from keepsake.models import Models
from keepsake.recall import search as searching

T = TypeVar("T")
Mode = Literal["words alone", "exact vectors", "with Chroma"]

_COLUMNS = (
    "Search",
    "Planted found (bare)",
    "Median / p95, ms",
    "Bare median / p95, ms",
    "p95 against bare",
    "Loading the embedder, s",
    "First search, s",
    "Peak memory, GB",
)


class _Tally:
    def __init__(self) -> None:
        self.seconds: list[float] = []
        self.missed: list[str] = []

    def ask(self, search: Search, question: str) -> None:
        found, seconds = timed(search, question, K)
        self.seconds.append(seconds)
        if question in PLANTED and question not in found:
            self.missed.append(question)


@click.command()
@click.option("--memories", type=click.IntRange(100), default=100_000, show_default=True)
@click.option("--questions", type=click.IntRange(len(PLANTED)), default=200, show_default=True)
@click.option("--chroma", is_flag=True, help="Also with Chroma in place of exact search.")
@click.option(
    "--keep",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder in which to keep the vault of each size for later runs.",
)
def growth(memories: int, questions: int, chroma: bool, keep: Path | None) -> None:
    """Search time and memory in a large synthetic vault."""
    words = english_words(Models())
    asked = [*SyntheticLife(words).questions(questions - len(PLANTED)), *PLANTED]
    modes: list[Mode] = ["words alone", "exact vectors"]
    with TemporaryDirectory() as scratch:
        folder = built(keep or Path(scratch), memories, words)
        if chroma:
            click.echo("Catching Chroma up", err=True)
            with Vault(folder / haystack.VAULT) as vault:
                vault.index()
            modes.append("with Chroma")
        rows = [_in_fresh_process(_search, folder, asked, mode) for mode in modes]
    title = f"{memories:,} memories; {len(asked)} questions, {len(PLANTED)} about planted ones"
    print_table(title, _COLUMNS, rows)


def built(parent: Path, memories: int, words: list[str]) -> Path:
    if not (folder := parent / str(memories)).exists():
        click.echo("Building the vault", err=True)
        _in_fresh_process(_build, folder, memories, words)
    return folder


def _in_fresh_process(call: Callable[..., T], *arguments: object) -> T:
    """A child's peak memory starts from its parent's, so the parent does nothing large itself."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(call, *arguments).result()


def _build(folder: Path, memories: int, words: list[str]) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    # A build that was stopped must not be taken for a whole one.
    with TemporaryDirectory(dir=folder.parent) as scratch:
        (draft := Path(scratch) / "draft").mkdir()
        haystack.build(draft, memories, words, Models())
        draft.rename(folder)


def _search(folder: Path, questions: list[str], mode: Mode) -> list[str]:
    with (
        Vault(folder / haystack.VAULT) as vault,
        closing(KeywordIndex(folder / haystack.BARE_INDEX)) as bare,
    ):

        def search(question: str, k: int) -> list[str | None]:
            return source_ids(vault.search(question, k, words=mode == "words alone", now=NOW))

        loading = "" if mode == "words alone" else f"{timed(vault.models.embedder)[1]:.1f}"
        if mode == "with Chroma":
            # Below its own threshold, search would not ask it.
            searching._EXACT_UP_TO = 0
            vault.keep_index()
            vault.index()
            if not vault._core.chroma.running:
                raise RuntimeError("Chroma did not start, so exact search would be measured.")
        _, first = timed(search, "What did I do last weekend?", K)
        ours, theirs = _Tally(), _Tally()
        # Turn about, so that a busy spell on the machine slows both.
        for question in questions:
            ours.ask(search, question)
            theirs.ask(bare.search, question)
        peak = _peak_bytes()
    for question in ours.missed:
        click.echo(f"Missed ({mode}): {question}", err=True)
    return [
        mode,
        f"{len(PLANTED) - len(ours.missed)} ({len(PLANTED) - len(theirs.missed)})",
        latency(ours.seconds),
        latency(theirs.seconds),
        ratio(p95(ours.seconds), p95(theirs.seconds)),
        loading,
        f"{first:.2f}",
        f"{peak / 1e9:.2f}",
    ]


def _peak_bytes() -> int:
    """This process at its largest, and Chroma's as it is now."""
    unit = 1 if sys.platform == "darwin" else 1024
    children = sum(child.memory_info().rss for child in psutil.Process().children())
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit + children
