"""Recall with each of a memory's two forms: `python -m benchmarks.forms FOLDER...`."""

import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import get_args

import click

from benchmarks import lives
from benchmarks.measuring import K, print_table
from benchmarks.vaults import import_whole, source_ids
from keepsake import Vault
from keepsake.models import Models
from keepsake.records import Form

# About what an answer is given.
_FEW = 3


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(folders: tuple[Path, ...]) -> None:
    models = Models()
    results: defaultdict[str, defaultdict[tuple[Form, int], list[float]]]
    results = defaultdict(lambda: defaultdict(list))
    for life in lives.find(folders):
        for form in get_args(Form):
            with tempfile.TemporaryDirectory() as folder, Vault(folder, models=models) as vault:
                vault.form.choose(form)
                import_whole(vault, life.memories)
                for question in life.answerable:
                    found = source_ids(vault.search(question.question, K))
                    groups = ["all", life.name, *["occasions"] * (question.type == "occasion")]
                    for group in groups:
                        for k in (_FEW, K):
                            results[group][form, k].append(question.recall(found[:k]))
    columns = list(results["all"])
    print_table(
        "Recall by form",
        ["Questions about", "Number", *(f"{form} @{k}" for form, k in columns)],
        (
            [group, len(by[columns[0]]), *(f"{100 * mean(by[c]):.1f}" for c in columns)]
            for group, by in results.items()
        ),
    )


if __name__ == "__main__":
    main()
