"""`python -m benchmarks.neuromem FOLDER...`"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks import lives
from benchmarks.neuromem import report
from benchmarks.neuromem.baselines import MINILM, Bm25, Chroma, MemPalace
from benchmarks.neuromem.protocol import Results, Store, schedule, stream, time_of
from benchmarks.neuromem.variants import UPKEPT, VARIANTS, Keepsake, Upkept
from keepsake.models import Models

# Time is compared with that of the first of these that runs.
BASELINES = (MemPalace.name, Chroma.name, Bm25.name)
SYSTEMS = (*VARIANTS, *reversed(BASELINES))


class Lineup:
    """The chosen systems. Their models are loaded once, before anything is timed."""

    def __init__(self, systems: Sequence[str], mempalace: Path | None) -> None:
        self._systems, self._mempalace = systems, mempalace
        self._variants = [name for name in systems if name in VARIANTS]
        self._models, self._minilm = Models(), Models(embedder=MINILM)
        if self._variants:
            self._models.load("embedder")
        if "deep" in systems:
            self._models.load("reranker")

    def stores(self, folder: Path, now: datetime) -> Iterator[Store]:
        """One at a time, so that none takes the processor from another."""
        if self._variants:
            yield Keepsake(folder, self._models, now, self._variants)
        if UPKEPT in self._systems:
            yield Upkept(folder, self._models, now)
        if Bm25.name in self._systems:
            yield Bm25(folder)
        if Chroma.name in self._systems:
            yield Chroma(folder, self._minilm.embedder())
        if self._mempalace and MemPalace.name in self._systems:
            yield MemPalace(folder, self._mempalace)


def _chosen(names: str | None, mempalace: Path | None) -> list[str]:
    available = [name for name in SYSTEMS if mempalace or name != MemPalace.name]
    chosen = names.split(",") if names else available
    if missing := set(chosen) - set(available):
        raise click.UsageError(f"{min(missing)!r} is not one of {', '.join(available)}.")
    return chosen


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--systems", help=f"Some of {', '.join(SYSTEMS)}, with commas. Default: all.")
@click.option("--checkpoints", type=click.IntRange(1), default=4, show_default=True)
@click.option("--questions", type=click.IntRange(1), help="A seeded sample for each life.")
@click.option(
    "--mempalace",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Python that has MemPalace installed.",
)
@click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), help="A PNG or SVG file.")
def main(
    folders: Sequence[Path],
    systems: str | None,
    checkpoints: int,
    questions: int | None,
    mempalace: Path | None,
    plot: Path | None,
) -> None:
    """Streams each life at or under FOLDERS into each system, and asks at each checkpoint."""
    chosen = _chosen(systems, mempalace)
    if not (found := lives.find(folders)):
        raise click.UsageError("There is no questions.jsonl in those folders.")
    lineup = Lineup(chosen, mempalace)
    families: defaultdict[str, Results] = defaultdict(Results)
    for life in found:
        planned = schedule(life, checkpoints, questions)
        # The questions were written at the end, and their "last spring" counts back from there.
        now = time_of(planned[-1].arrivals[-1])
        with TemporaryDirectory() as folder:
            for store in lineup.stores(Path(folder), now):
                click.echo(f"{life.name}: {store.name}", err=True)
                with closing(store):
                    stream(store, planned, families[life.family])
    baseline = next((name for name in BASELINES if name in chosen), chosen[0])
    for family, results in families.items():
        report.print_family(family, results, baseline)
    if plot:
        report.plot(families, plot)


if __name__ == "__main__":
    main()
