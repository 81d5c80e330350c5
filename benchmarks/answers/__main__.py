"""How right the chat model's answers are: `python -m benchmarks.answers FOLDER...`."""

import random
import re
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean, median
from typing import get_args

import click

from benchmarks import lives
from benchmarks.lives import Labelled
from benchmarks.measuring import print_table
from benchmarks.vaults import import_whole
from keepsake.models import Models
from keepsake.records import Answer, Form
from keepsake.vault import Vault

_UNCOUNTED = {"a", "an", "the", "and"}
# An answer this close to the label counts as right when its citations are judged.
_RIGHT = 0.5


def f1(answer: str, label: str) -> float:
    said, wanted = (
        Counter(w for w in re.sub(r"[^\w\s]", "", text.lower()).split() if w not in _UNCOUNTED)
        for text in (answer, label)
    )
    return 2 * (said & wanted).total() / max(said.total() + wanted.total(), 1)


def scores(question: Labelled, answer: Answer) -> dict[str, float]:
    measured = {"prompt tokens": answer.prompt_tokens, "first token ms": answer.first_token_ms}
    if not question.evidence:
        return measured | {"unanswerable declined": answer.abstained}
    measured["F1"] = 0 if answer.abstained else f1(answer.text, question.answer or "")
    measured["answerable declined"] = answer.abstained
    if measured["F1"] >= _RIGHT and answer.citations:
        cited = [hit.memory.source_id in question.evidence for hit in answer.citations]
        measured["citations true"] = mean(cited)
    return measured


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--questions", default=30, help="How many to ask of each life.")
@click.option("--seed", default=0)
@click.option("--form", type=click.Choice(get_args(Form)), default="schema")
def main(folders: tuple[Path, ...], questions: int, seed: int, form: Form) -> None:
    models = Models()
    results: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
    for life in lives.find(folders):
        asked = random.Random(seed).sample(life.questions, min(questions, len(life.questions)))
        with tempfile.TemporaryDirectory() as folder, Vault(folder, models=models) as vault:
            vault.form.choose(form)
            import_whole(vault, life.memories)
            vault.warm("short")
            for question in asked:
                answer = vault.ask(question.question, short=True)
                for name, value in scores(question, answer).items():
                    results[life.family, name].append(value)
    print_table(
        "Short answers",
        ["Data", "Measure", "Questions", "Median, or %"],
        (
            [
                *key,
                len(values),
                f"{median(values) if 'token' in key[1] else 100 * mean(values):.1f}",
            ]
            for key, values in sorted(results.items())
        ),
    )


if __name__ == "__main__":
    main()
