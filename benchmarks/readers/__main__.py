"""`python -m benchmarks.readers [NAME...]`"""

import pkgutil
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks import readers
from benchmarks.measuring import print_table
from benchmarks.readers.case import Case
from keepsake import sources
from keepsake.records import Problem

_ROUNDS = 3


def cases() -> dict[str, Case]:
    names = (module.name for module in pkgutil.iter_modules(readers.__path__))
    modules = (import_module(f"{readers.__name__}.{name}") for name in names if name[0] != "_")
    return {name: case for m in modules for name, case in getattr(m, "CASES", {}).items()}


def read_all(path: Path) -> int:
    count = 0
    for entry in sources.walk(path):
        for item in [entry] if isinstance(entry, Problem) else sources.read(entry):
            if isinstance(item, Problem):
                raise RuntimeError(str(item))
            count += 1
    return count


def _seconds(work: Callable[[Path], object], path: Path) -> float:
    started = time.process_time()
    work(path)
    return time.process_time() - started


def _rows(names: tuple[str, ...], scale: float) -> Iterator[list[object]]:
    for name, case in cases().items():
        if names and name not in names:
            continue
        with TemporaryDirectory() as folder:
            path = case.write(Path(folder), max(round(case.records * scale), 1))
            records = read_all(path)
            rounds = [(_seconds(read_all, path), _seconds(case.bare, path)) for _ in range(_ROUNDS)]
        ours, bare = map(min, zip(*rounds, strict=True))
        yield [name, f"{records:,}", f"{records / ours:,.0f}", case.baseline, f"{bare / ours:.2f}"]


@click.command()
@click.argument("names", nargs=-1)
@click.option("--scale", default=1.0, help="How many times the usual size.")
def main(names: tuple[str, ...], scale: float) -> None:
    headings = ["Format", "Records", "A second", "Baseline", "Rate ÷ baseline's"]
    print_table("Readers, by processor time", headings, _rows(names, scale))


if __name__ == "__main__":
    main()
