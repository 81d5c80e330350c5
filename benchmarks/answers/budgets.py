"""The policy against simpler budgets: `python -m benchmarks.answers.budgets FOLDER... --keep DIR`.

Each of the others is given as many tokens, on average, as the tuned policy takes.
"""

import random
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import mean, stdev

import click
import numpy as np

from benchmarks import lives
from benchmarks.answers.bench import Bench, Remembering
from benchmarks.answers.trials import Trial
from benchmarks.measuring import print_table
from keepsake.chat.budget import allotting
from keepsake.chat.budget.allotting import Wish

Budget = Callable[[Trial], list[Wish]]


def by_policy(trial: Trial) -> list[Wish]:
    return trial.dossier.wishes()


def uniform(trial: Trial, count: float) -> list[Wish]:
    """The best sentence of each of the first so many. A fraction is a chance of one more."""
    count += random.Random(trial.question.question).random()
    ranked = enumerate(trial.dossier.candidates, 1)
    return [Wish(one, "sentence" if rank <= count else "nothing") for rank, one in ranked]


def at_random(trial: Trial) -> list[Wish]:
    """The policy's own allowances, dealt to other candidates."""
    dealt = list(trial.dossier.candidates)
    random.Random(trial.question.question).shuffle(dealt)
    return [Wish(one, w.allowance) for one, w in zip(dealt, by_policy(trial), strict=True)]


def threshold(trial: Trial, margin: float) -> list[Wish]:
    return allotting.by_threshold(trial.dossier.candidates, margin)


def _matched(trials: Sequence[Trial], budget: Callable[[Trial, float], list[Wish]]) -> Budget:
    wanted = sum(trial.tokens(by_policy(trial)) for trial in trials)

    def gap(setting: float) -> int:
        return abs(sum(trial.tokens(budget(trial, setting)) for trial in trials) - wanted)

    best = min(np.arange(0, 8, 0.1).tolist(), key=gap)
    return lambda trial: budget(trial, best)


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--keep", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--questions", default=200)
@click.option("--seed", default=1)
def main(folders: tuple[Path, ...], keep: Path, questions: int, seed: int) -> None:
    found, models = lives.find(folders), Remembering(keep)
    asked = [(life, question) for life in found for question in life.answerable]
    asked = random.Random(seed).sample(asked, min(questions, len(asked)))
    with ExitStack() as stack:
        staged = {}
        for stage in ("imitated", "tuned"):
            bench = Bench(found, keep, models, stage)
            vaults = {life.name: stack.enter_context(bench.open(life)) for life in found}
            staged[stage] = [Trial.of(vaults[life.name], question) for life, question in asked]
        pairs = [p for p in zip(*staged.values(), strict=True) if all(t.is_the_policys for t in p)]
        imitated, tuned = ([pair[side] for pair in pairs] for side in (0, 1))
        runs: dict[str, tuple[list[Trial], Budget]] = {
            "policy, tuned": (tuned, by_policy),
            "policy, from labels alone": (imitated, by_policy),
            "threshold": (tuned, _matched(tuned, threshold)),
            "uniform": (tuned, _matched(tuned, uniform)),
            "random": (tuned, at_random),
        }
        scores = {
            name: [t.f1(budget(t)) for t in trials] for name, (trials, budget) in runs.items()
        }
        rows = []
        for name, (trials, budget) in runs.items():
            gaps = np.subtract(scores[name], scores["policy, tuned"]).tolist()
            tokens = mean(trial.tokens(budget(trial)) for trial in trials)
            behind = f"{100 * mean(gaps):+.1f} ± {100 * stdev(gaps) / len(gaps) ** 0.5:.1f}"
            rows.append([name, f"{tokens:.0f}", f"{100 * mean(scores[name]):.1f}", behind])
    header = ["Budget", "Evidence tokens", "F1", "Against the first, ± standard error"]
    print_table(f"{len(pairs)} questions that the model answers", header, rows)


if __name__ == "__main__":
    main()
