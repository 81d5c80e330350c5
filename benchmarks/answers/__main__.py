"""How right and how quick answers are: `python -m benchmarks.answers FOLDER... --keep DIR`.

DIR is where `benchmarks.answers.fit` left rankers and policies that have not seen these lives.
"""

import random
from collections import defaultdict
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from statistics import mean, median

import click

from benchmarks import lives
from benchmarks.answers import scoring
from benchmarks.answers.bench import NOW, Bench
from benchmarks.answers.trials import Trial
from benchmarks.lives import Labelled, Life
from benchmarks.measuring import K, print_table
from keepsake import Answer, Hit, Vault
from keepsake.chat.budget.allotting import Wish
from keepsake.chat.gathering import Dossier
from keepsake.chat.stopwatch import Stopwatch
from keepsake.models import Models
from keepsake.recall.findings import Finding
from keepsake.recall.search import Query

_ALL = 10_000


def with_true_evidence(vault: Vault, question: Labelled, short: bool) -> Answer:
    """The ceiling: the same reader, reckoning and model, given the evidence and nothing else."""
    trial = Trial(vault, question, Dossier(question.question, (), None, (), ()), short)
    job, query = trial.request.job, Query(question.question, _ALL, today=NOW.date())
    found = vault._core.findings(query, job, False)
    true = {
        f.hit.memory.source_id: f for f in found.best if f.hit.memory.source_id in question.evidence
    }
    for memory in vault.memories.all():
        if memory.source_id in question.evidence:
            true.setdefault(memory.source_id, Finding(Hit(memory, 0, min(len(memory.body), 800))))
    studied = vault._answerer._judge.study(replace(found, best=(*true.values(),), rivals=()), job)
    hits = [one.hit for one in studied]
    dossier = Dossier(question.question, (), found.question, hits, studied, is_plainly_apt=True)
    wishes = [Wish(one, "passage") for one in studied]
    worked_out = vault._answerer._reckoner.reply(trial.request, hits)
    return worked_out or replace(trial, dossier=dossier).answer(wishes)


def with_top_ten(vault: Vault, question: Labelled, short: bool) -> Answer:
    """The baseline: the deep search's ten best passages, dated, after the same prefix."""
    watch = Stopwatch()
    hits = vault.search(question.question, K, deep=True, now=NOW)
    dossier = Dossier(question.question, (), None, (), (), is_plainly_apt=True).holding(hits)
    wishes = [Wish(one, "passage") for one in dossier.candidates]
    return Trial(vault, question, dossier, short).answer(wishes, watch)


def _sample(found: list[Life], count: int, skip: int) -> list[tuple[Life, Labelled]]:
    """From one fixed shuffle, so that skipping the first sample gives a fresh one."""
    asked = [(life, question) for life in found for question in life.questions]
    random.Random(7).shuffle(asked)
    return sorted(asked[skip : skip + count], key=lambda pair: pair[0].name)


def _shown(name: str, values: list[float]) -> str:
    if "ms" in name.split() or "tokens" in name:
        return f"{median(values):.0f} (mean {mean(values):.0f})"
    return f"{100 * mean(values):.1f}"


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--keep", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--questions", default=150)
@click.option("--skip", default=0, help="How many questions of the shuffle to pass over.")
@click.option("--chat", is_flag=True, help="The ordinary reply, in place of the short one.")
@click.option("--baseline-every", default=5, help="It is slow, so it gets one question in so many.")
@click.option("--ceiling-every", default=1)
def main(
    folders: tuple[Path, ...],
    keep: Path,
    questions: int,
    skip: int,
    chat: bool,
    baseline_every: int,
    ceiling_every: int,
) -> None:
    bench, short = Bench(lives.find(folders), keep, Models()), not chat
    results: defaultdict[str, list[float]] = defaultdict(list)
    sample = enumerate(_sample(list(bench.lives), questions, skip))
    for life, asked in groupby(sample, key=lambda row: row[1][0]):
        with bench.open(life) as vault:
            vault.warm("short" if short else "chat")
            for number, (_, question) in asked:
                answer = vault.ask(question.question, short=short, now=NOW)
                measured = scoring.scores(question, answer, short)
                measured["first token ms"] = answer.first_token_ms
                if answer.why.model:
                    measured["first token ms where the model wrote"] = answer.first_token_ms
                    measured["evidence tokens"] = sum(c.tokens for c in answer.why.considered)
                if question.evidence and number % ceiling_every == 0:
                    ceiling = with_true_evidence(vault, question, short)
                    measured["ceiling F1"] = scoring.scores(question, ceiling)["F1"]
                if number % baseline_every == 0:
                    baseline = with_top_ten(vault, question, short)
                    measured["paired: first token ms"] = answer.first_token_ms
                    measured["paired: first token ms with the top ten"] = baseline.first_token_ms
                for name, value in measured.items():
                    results[name].append(value)
    print_table(
        f"{'Short' if short else 'Ordinary'} answers",
        ["Measure", "Questions", "Median, or %"],
        ([name, len(values), _shown(name, values)] for name, values in sorted(results.items())),
    )


if __name__ == "__main__":
    main()
