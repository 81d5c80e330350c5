"""Fits the budget policy: `python -m benchmarks.answers.fit FOLDER... --keep DIR`.

It leaves in DIR one policy for each fold, which has seen none of that fold's lives.
"""

import random
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import click
import torch
from safetensors.torch import save_file

from benchmarks import lives
from benchmarks.answers import imitating, tuning
from benchmarks.answers.bench import NOW, Bench, Remembering
from benchmarks.answers.imitating import Example
from benchmarks.answers.trials import Trial
from benchmarks.lives import Labelled
from keepsake import Job, Vault
from keepsake.chat.budget import candidates, judge
from keepsake.chat.budget.candidates import Candidate
from keepsake.chat.budget.policy import Policy
from keepsake.recall.question import Question
from keepsake.recall.search import Query

# Stands for "no fold is held out".
_SHIPPED = -1


@dataclass(frozen=True)
class Case:
    fold: int
    vault: Vault
    labelled: Labelled
    question: Question
    studied: list[Candidate]
    example: Example


def _cases(bench: Bench, stack: ExitStack) -> Iterator[Case]:
    models, job = bench.models, Job()
    for life in bench.lives:
        vault = stack.enter_context(bench.open(life))
        for labelled in life.questions:
            query = Query(labelled.question, candidates.READ, today=NOW.date(), evidence_only=True)
            found = vault._core.findings(query, job, True)
            studied = candidates.study(found, models.reader(), models.reranker(), job)
            if found.question and studied:
                example = imitating.example(life.family, labelled, found, studied)
                yield Case(bench.fold(life), vault, labelled, found.question, studied, example)


def _fit_second_look(bench: Bench, cases: Sequence[Case], policies: dict[int, Policy]) -> None:
    """On the verdicts of policies that have not seen the question, as in use."""
    rows = []
    for case in cases:
        chances, first_look = policies[case.fold].judge(case.example.table.numpy())
        likeliest = case.studied[chances[:, 0].argmin()]
        checked = candidates.check(likeliest, case.question, bench.models.checker(), Job())
        rows.append([first_look, *checked])
    answerable = torch.tensor([float(case.example.is_answerable) for case in cases])
    for policy in policies.values():
        imitating.fit_line(policy.second_look, torch.tensor(rows), answerable)


def _tuned(cases: Sequence[Case], policies: dict[int, Policy], count: int) -> dict[int, Policy]:
    """Each budget is tried once, and serves every policy that may learn from its question."""
    groups: list[tuple[int, tuning.Group]] = []
    # BEAM's labels are whole sentences, so a short answer's F1 says little there.
    fit_to_try = [c for c in cases if c.example.needs.any() and c.example.family != "beam"]
    for seed, case in enumerate(random.Random(0).sample(fit_to_try, len(fit_to_try))):
        if len(groups) == count:
            break
        trial = Trial.of(case.vault, case.labelled)
        if trial.is_the_policys and not trial.dossier.bridge:
            group = tuning.roll_out(trial, case.example, policies[case.fold], seed)
            groups.append((case.fold, group))
    return {
        fold: tuning.tune(
            policy,
            [group for of, group in groups if of != fold],
            [case.example for case in cases if case.fold != fold],
        )
        for fold, policy in policies.items()
    }


def _keep(bench: Bench, policies: dict[int, Policy], stage: str) -> None:
    for fold, policy in policies.items():
        save_file(policy.state_dict(), bench.policy_file(fold, stage))


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--keep", required=True, type=click.Path(path_type=Path))
@click.option("--tried", default=160, help="On how many questions budgets are tried.")
@click.option("--save", type=click.Choice(["imitated", "tuned"]), help="Ship this stage's policy.")
def main(folders: tuple[Path, ...], keep: Path, tried: int, save: str | None) -> None:
    bench = Bench(lives.find(folders), keep, Remembering(keep), stage="imitated")
    with ExitStack() as stack:
        cases = list(_cases(bench, stack))
        policies = {
            fold: imitating.fit([case.example for case in cases if case.fold != fold])
            for fold in {case.fold for case in cases} | {_SHIPPED}
        }
        _fit_second_look(bench, cases, policies)
        _keep(bench, policies, "imitated")
        if tried:
            _keep(bench, _tuned(cases, policies, tried), "tuned")
    if save:
        judge.WEIGHTS_FILE.write_bytes(bench.policy_file(_SHIPPED, save).read_bytes())


if __name__ == "__main__":
    main()
