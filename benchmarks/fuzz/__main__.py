"""`python -m benchmarks.fuzz [PARSER...]`, from the checkout. Exit status 1 if it finds a fault."""

import faulthandler
import re
import signal
import sys
import time
import tracemalloc
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import click

from benchmarks.fuzz import fixtures, mutation, targets
from benchmarks.fuzz.targets import Fault, Parser
from benchmarks.measuring import print_table

_STRETCHED_BYTES = 12_000
_SHARE_STRETCHED = 0.08
_WORTH_A_LOOK_SECONDS = 0.04
_WORTH_A_LOOK_BYTES = 2_000_000
_PATIENCE_SECONDS = 2
# For four times the input. In step with it would be 4, and its square 16.
_MOST_GROWTH = 9


class _Hung(BaseException):
    """Not an `Exception`, which the readers would catch."""


def _give_up(*_: object) -> None:
    raise _Hung(f"no result after {_PATIENCE_SECONDS} s")


def _seconds(parse: Parser, data: bytes) -> float:
    started = time.process_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, _PATIENCE_SECONDS)
    try:
        parse(data)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.process_time() - started


def _peak_bytes(parse: Parser, data: bytes) -> float:
    tracemalloc.start()
    try:
        parse(data)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def _check_growth(parse: Parser, start: bytes, piece: bytes, end: bytes) -> None:
    count = _STRETCHED_BYTES // len(piece) + 1
    small, large = (start + piece * repeats + end for repeats in (count // 4, count))
    # Watching memory slows a parser many times over, so a slow one is judged by its time.
    if (cost := _seconds(parse, large)) > _WORTH_A_LOOK_SECONDS:
        name, outgrows = "time", cost > _MOST_GROWTH * _seconds(parse, small)
    else:
        cost = _peak_bytes(parse, large)
        name = "memory"
        outgrows = cost > _WORTH_A_LOOK_BYTES and cost > _MOST_GROWTH * _peak_bytes(parse, small)
    if outgrows:
        raise Fault(f"{name} outgrows the input, repeating {piece!r} after {start[-40:]!r}")


def _fuzz(
    name: str, inputs: list[tuple[str, bytes]], chance: Random, seconds: float, folder: Path
) -> tuple[int, dict[str, str]]:
    """The number of tries, and an example of each kind of fault."""
    tries, faults = 0, dict[str, str]()
    end = time.process_time() + seconds
    while time.process_time() < end:
        tries += 1
        file, data = chance.choice(inputs)
        parse = partial(targets.read, folder / file) if file else targets.PARSERS[name]
        given: object
        try:
            if chance.random() < _SHARE_STRETCHED:
                given = pieces = mutation.stretchable(data, chance)
                _check_growth(parse, *pieces)
            else:
                given = data = targets.spoilt(data, chance)
                _seconds(parse, data)
        except (Exception, _Hung) as error:
            kind = re.sub(r"\d+|'.*'", "", repr(error))[:70]
            faults.setdefault(kind, f"{error!r}\n    {file} {given!r:.1500}")
    return tries, faults


@click.command()
@click.argument("names", nargs=-1)
@click.option("--seconds", default=4.0, help="Processor time for each parser.")
@click.option("--seed", default=0)
def main(names: tuple[str, ...], seconds: float, seed: int) -> None:
    signal.signal(signal.SIGVTALRM, _give_up)
    gathered = fixtures.gather()
    faulthandler.enable()
    rows: list[list[object]] = []
    for name, inputs in gathered.items():
        if names and name not in names:
            continue
        with TemporaryDirectory() as folder:
            tries, faults = _fuzz(name, inputs, Random(f"{seed} {name}"), seconds, Path(folder))
        for fault in faults.values():
            click.echo(f"{name}: {fault}")
        rows.append([name, len(inputs), f"{tries:,}", len(faults)])
    print_table("Fuzzing", ["Parser", "Fixtures", "Inputs tried", "Kinds of fault"], rows)
    sys.exit(any(row[-1] for row in rows))


if __name__ == "__main__":
    main()
