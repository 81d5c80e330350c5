"""Cross-validates and refits the ranking weights: `python -m benchmarks.fit_ranking FOLDER...`."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path
from statistics import mean
from typing import Any

import click
import numpy as np

from benchmarks import bursts, listwise, lives, remembering
from benchmarks.listwise import Example
from benchmarks.lives import Life
from benchmarks.measuring import K, print_table
from benchmarks.remembering import Results
from benchmarks.vaults import import_whole, source_ids
from keepsake import Vault
from keepsake.models import Models
from keepsake.recall import ranking
from keepsake.recall.ranking import Depth, Ranker
from keepsake.recall.search import Query, Recall, reviewed

_FOLDS = 5
_DEPTHS: tuple[Depth, ...] = ("words", "meaning", "review")


class Subject:
    """A life in a vault, and its examples for each ranking model."""

    def __init__(self, life: Life, fold: int, vault: Vault, queries: dict[Depth, Query]) -> None:
        self.life, self.fold = life, fold
        self._vault, self._queries = vault, queries
        self.examples: dict[Depth, list[Example]] = {}

    def collect(self, depth: Depth, rankers: dict[Depth, Ranker]) -> None:
        """The second look learns from first looks by models that have not seen this life."""
        recall, query = self._recall(rankers), self._queries[depth]
        self.examples[depth] = []
        with self._vault._database.read() as sql:
            ids = dict(sql.execute("SELECT number, source_id FROM memories"))
        for question in self.life.answerable:
            with self._vault._database.read() as sql:
                if not (found := recall.signals(sql, replace(query, text=question.question))):
                    continue
                columns = found.columns
                if query.reranker:
                    scores = rankers["meaning"].score(columns)
                    columns = reviewed(sql, found, scores, query.reranker)
            labels = np.array([ids[n] in question.evidence for n in found.numbers.tolist()])
            example = Example(self.life.family, columns, labels, len(question.evidence))
            self.examples[depth].append(example)

    def recalls(self, depth: Depth, rankers: dict[Depth, Ranker]) -> Iterator[float]:
        """Through the whole search, fixed rules included."""
        recall = self._recall(rankers)
        for question in self.life.answerable:
            hits = recall.search(replace(self._queries[depth], text=question.question))
            yield question.recall(source_ids(hits))

    def _recall(self, rankers: dict[Depth, Ranker]) -> Recall:
        return Recall(self._vault._database, self._vault._core.chroma, rankers)


def subjects_of(found: Sequence[Life], folder: Path, *, retyped: bool) -> Iterator[Subject]:
    models = Models()
    queries = _queries(models, Results(folder / "results.pickle"))
    for position, life in enumerate(sorted(found, key=lambda life: (life.family, life.name))):
        # A chat and its retyping share their facts, so they are held out together.
        versions = [life]
        if retyped and _is_tidy_chat(life):
            versions += [bursts.retyped(life, folder, scattered=choice) for choice in (False, True)]
        for version in versions:
            vault = Vault(folder / version.name, models=models)
            import_whole(vault, version.memories)
            yield Subject(version, position % _FOLDS, vault, queries)


def _is_tidy_chat(life: Life) -> bool:
    rows = lives.read_lines(life.memories)
    is_chat = all(row.get("kind") == "message" and row.get("time") for row in rows)
    return is_chat and 80 < mean(len(row["text"]) for row in rows) < 300


def _queries(models: Models, results: Results) -> dict[Depth, Query]:
    embedder = remembering.embedder(models, results)
    reranker = remembering.reranker(models, results)
    return {
        "words": Query("", K),
        "meaning": Query("", K, embedder=embedder),
        "review": Query("", K, embedder=embedder, reranker=reranker),
    }


def cross_fitted(subjects: Sequence[Subject]) -> dict[int, dict[Depth, Ranker]]:
    """For each fold, the rankers that have seen none of its lives."""
    # Finding an occasion takes a ranker, so the shipped ones stand in until each is fitted.
    held_out = {subject.fold: dict(ranking.shipped()) for subject in subjects}
    if len(held_out) < 2:
        raise click.UsageError("Cross-validation needs at least two lives.")
    for depth in _DEPTHS:
        for subject in subjects:
            subject.collect(depth, held_out[subject.fold])
        for fold, rankers in held_out.items():
            rankers[depth] = _fit([s for s in subjects if s.fold != fold], depth)
    return held_out


def _fit(subjects: Sequence[Subject], depth: Depth) -> Ranker:
    examples = [example for subject in subjects for example in subject.examples[depth]]
    return listwise.fit(examples, list(examples[0].columns))


def _save(rankers: dict[Depth, Ranker]) -> None:
    def plain(value: Any) -> Any:
        return np.round(value.astype(float), 4).tolist()

    models = {depth: asdict(ranker) for depth, ranker in rankers.items()}
    ranking.WEIGHTS_FILE.write_text(json.dumps(models, default=plain, separators=(",", ":")) + "\n")


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--keep", type=click.Path(path_type=Path), help="Keep the vaults here, and reuse them."
)
@click.option("--save", is_flag=True, help="Replace the shipped weights with a fit on everything.")
def main(folders: tuple[Path, ...], keep: Path | None, save: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        (folder := keep or Path(scratch)).mkdir(parents=True, exist_ok=True)
        subjects = list(subjects_of(lives.find(folders), folder, retyped=True))
        held_out = cross_fitted(subjects)
        results: defaultdict[str, dict[Depth, list[float]]] = defaultdict(lambda: defaultdict(list))
        for subject, depth in product(subjects, _DEPTHS):
            results[subject.life.family][depth] += subject.recalls(depth, held_out[subject.fold])
        print_table(
            f"Recall@{K}, whole lives held out",
            ["Data", "Questions", "`--words`", "plain", "`--deep`"],
            (
                [family, len(by["words"]), *(f"{100 * mean(by[d]):.1f}" for d in _DEPTHS)]
                for family, by in results.items()
            ),
        )
        if save:
            _save({depth: _fit(subjects, depth) for depth in _DEPTHS})


if __name__ == "__main__":
    main()
