"""Do updates end with the right values? `python -m benchmarks.facts.updates FILE`"""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from benchmarks import lives
from benchmarks.measuring import print_table
from benchmarks.vaults import import_whole, write_lines
from keepsake import Vault
from keepsake.models import Models
from keepsake.records import ME, Fact


def faults(case: dict[str, Any], found: Sequence[Fact]) -> Iterator[str]:
    def statuses(word: str) -> set[str]:
        return {f.status for f in found if f.subject == ME and word.lower() in f.value.lower()}

    yield from (f"{w} is not current" for w in case["current"] if "current" not in statuses(w))
    yield from (f"{w} is not past" for w in case["past"] if statuses(w) != {"superseded"})
    yield from (f"{w} is a fact" for w in case["never"] if statuses(w) - {"minority"})


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(files: tuple[Path, ...]) -> None:
    models, rows = Models(), []
    for file in files:
        cases = lives.read_lines(file)
        tallies = {wording: Counter[str]() for wording in ("plain", "indirect", "all")}
        for case in cases:
            with tempfile.TemporaryDirectory() as folder, Vault(folder, models=models) as vault:
                write_lines(notes := Path(folder) / "notes.jsonl", case["memories"])
                import_whole(vault, notes, vectors=False)
                vault.upkeep.run("consolidate")
                found = vault.facts.all()
            current = " ".join(fact.value for fact in found if fact.status == "current").lower()
            stale = any(word.lower() in current for word in case["past"] + case["never"])
            if wrong := list(faults(case, found)):
                held = [f"{fact.attribute}: {fact.value} ({fact.status})" for fact in found]
                click.echo(f"{case['memories'][0]['text']}\n  {wrong}\n  {held}", err=True)
            for wording in (case["wording"], "all"):
                tallies[wording].update(cases=1, right=int(not wrong), stale=int(stale))
        rows += [[file.name, wording, *tally.values()] for wording, tally in tallies.items()]
    print_table("Updates", ["Set", "Wording", "Cases", "Right", "With a wrong current value"], rows)


if __name__ == "__main__":
    main()
