"""What years of upkeep do to recall, and what a cycle costs. `python -m benchmarks.facts.ageing`"""

import json
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any, cast

import click

from benchmarks import lives
from benchmarks.measuring import K, print_table, timed
from benchmarks.speed.synthetic import SyntheticLife, english_words
from benchmarks.vaults import import_whole, source_ids, write_lines
from keepsake import Job, Vault
from keepsake.errors import ModelError
from keepsake.models import ChatModel, Checker, Completion, Message, Models
from keepsake.records import TIERS, Role

_MONTHS, _MONTH = 60, timedelta(days=365.25 / 12)
_NEW_MEMORIES = 100


class ScriptedModel:
    """Takes the first value that a grammar offers, and a text's opening for its summary."""

    context_size = 4096

    def count_tokens(self, text: str) -> int:
        return len(text) // 4

    def generate(self, messages: Sequence[Message], grammar: str = "", **_: Any) -> Completion:
        if offered := re.search(r'\\"(.+?)\\"', grammar):
            return Completion(json.dumps({"words": offered[1], "kind": "thing"}), 0)
        return Completion(" ".join(messages[-1].content.split()[1:30]) + ".", 0)


class ScriptedModels(Models):
    def ready(self, role: Role) -> bool:
        return role == "chat"

    def chat(self, job: Job | None = None) -> ChatModel:
        return cast(ChatModel, ScriptedModel())

    def checker(self, job: Job | None = None) -> Checker:
        raise ModelError("A scripted run has no checker.")


@click.group()
def main() -> None:
    """Both use a scripted chat model, and search by words alone."""


@main.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def years(folders: tuple[Path, ...]) -> None:
    """Five years of monthly upkeep from today, in which nothing is used."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    before: dict[str, list[float]] = defaultdict(list)
    after: dict[str, list[float]] = defaultdict(list)
    for life in lives.find(folders):
        with _empty_vault() as vault:
            import_whole(vault, life.memories, vectors=False)
            texts, recalled = _texts(vault), _recall(vault, life)
            for month in range(_MONTHS + 1):
                vault.upkeep.run(now=datetime.now() + month * _MONTH)
            kept, still_recalled = _texts(vault), _recall(vault, life)
            tally = {
                "before": len(texts),
                "after": len(kept),
                "lost": len(texts.items() - kept.items()),
                "marked": sum(bool(memory.mark) for memory in vault.memories.all()),
                "facts": len(vault.facts.all()),
            }
            for family in (life.family, "all"):
                counts[family].update(tally)
                counts[family].update(vault.upkeep.tiers())
                before[family] += recalled
                after[family] += still_recalled
    columns = ["before", "after", "lost", *TIERS, "marked", "facts"]
    families = sorted(counts, key=lambda family: family == "all")
    print_table(
        "Memories after five years",
        ["Family", *map(str.capitalize, columns)],
        [[family, *(counts[family][column] for column in columns)] for family in families],
    )
    print_table(
        f"Recall@{K}, by words alone",
        ["Family", "Questions", "Before", "After", "Change"],
        [
            [family, len(before[family]), *_shift(before[family], after[family])]
            for family in families
        ],
    )


@main.command()
@click.option("--memories", "sizes", multiple=True, default=(10_000, 100_000), show_default=True)
def cost(sizes: tuple[int, ...]) -> None:
    """The seconds that a cycle takes, besides the model's."""
    words, rows = english_words(Models()), []
    for size in sizes:
        made = SyntheticLife(words).memories(size + _NEW_MEMORIES)
        with _empty_vault() as vault, TemporaryDirectory() as inbox:
            seconds: list[str] = []
            for count in (size, _NEW_MEMORIES):
                write_lines(file := Path(inbox) / f"{len(seconds)}.jsonl", islice(made, count))
                import_whole(vault, file, vectors=False)
                seconds.append(_cycle(vault))
            rows.append([f"{size:,}", *seconds, _cycle(vault)])
    header = ["Memories", "First cycle", f"After {_NEW_MEMORIES} new", "After none"]
    print_table("Seconds of a cycle (elapsed / CPU)", header, rows)


@contextmanager
def _empty_vault() -> Iterator[Vault]:
    with TemporaryDirectory() as folder, Vault(folder, models=ScriptedModels()) as vault:
        yield vault


def _texts(vault: Vault) -> dict[str, str]:
    return {memory.id: memory.text for memory in vault.memories.all()}


def _recall(vault: Vault, life: lives.Life) -> list[float]:
    """Always as of today, so that "last year" means the same both times."""
    return [
        question.recall(source_ids(vault.search(question.question, K, words=True)))
        for question in life.answerable
    ]


def _shift(before: Sequence[float], after: Sequence[float]) -> list[str]:
    then, now = 100 * fmean(before), 100 * fmean(after)
    return [f"{then:.2f}", f"{now:.2f}", f"{now - then:+.2f}"]


def _cycle(vault: Vault) -> str:
    start = time.process_time()
    _, seconds = timed(vault.upkeep.run)
    return f"{seconds:.3f} / {time.process_time() - start:.3f}"


if __name__ == "__main__":
    main()
