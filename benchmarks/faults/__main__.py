"""`python -m benchmarks.faults --kills 200`"""

import shutil
from collections import Counter
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest.mock import patch

import click
import sqlcipher3

from benchmarks.faults.plants import PLANTS
from benchmarks.faults.scenarios import SCENARIOS, stock
from benchmarks.faults.sites import PASSPHRASES, Site
from benchmarks.faults.trial import Trials
from benchmarks.measuring import print_table
from keepsake import Lock
from keepsake.store.chroma import ChromaIndex


@click.command()
@click.option("--kills", default=200, show_default=True)
@click.option("--seed", default=0, help="Fixes each kill's share of the way through its work.")
@click.option("--only", type=click.Choice([*SCENARIOS]), multiple=True)
@click.option("--plant", type=click.Choice([*PLANTS]), help="Break Keepsake; stop when it shows.")
def main(kills: int, seed: int, only: tuple[str, ...], plant: str | None) -> None:
    """Kill a process at random points of its work, and check the vault after each."""
    names = only or tuple(SCENARIOS)
    killed, steps, failed = Counter[str](), Counter[str](), Counter[str]()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        _make_quick(stack)
        templates = _templates(folder)
        if plant:
            stack.enter_context(PLANTS[plant]())

        @cache
        def trials(name: str, is_locked: bool) -> Trials:
            return Trials(SCENARIOS[name], templates[is_locked], folder / "site")

        for number in range(kills):
            turn, index = divmod(number, len(names))
            name = names[index]
            is_locked = turn % 3 == 2 and name != "locking"
            done, faults = trials(name, is_locked).kill_once(Random(f"{seed} {number}"))
            killed[name] += 1
            steps[name] += done
            failed[name] += bool(faults)
            for fault in faults:
                click.echo(f"Kill {number + 1}, in {name} after {done} steps: {fault}")
            if faults and plant:
                break
    rows = [(name, killed[name], steps[name], failed[name]) for name in names]
    rows.append(("all", killed.total(), steps.total(), failed.total()))
    print_table("Kills", ["Work", "Kills", "Steps acknowledged", "Kills that left a fault"], rows)
    raise SystemExit(bool(failed.total()))


def _make_quick(stack: ExitStack) -> None:
    """Else most kills would fall while Chroma starts or a key is derived, which write nothing."""
    stack.enter_context(patch.object(ChromaIndex, "catch_up", lambda *_: False))
    with closing(sqlcipher3.connect(":memory:")) as connection:
        connection.execute("PRAGMA cipher_default_kdf_iter = 1000")


def _templates(folder: Path) -> dict[bool, Path]:
    """By whether the vault is locked."""
    site = Site(folder / "site")
    site.folder.mkdir()
    stock(site)
    plain = Path(shutil.copytree(site.folder, folder / "plain"))
    Lock(site.vault_folder).set(PASSPHRASES[0])
    return {False: plain, True: site.folder.rename(folder / "locked")}


if __name__ == "__main__":
    main()
