"""Facts from whole lives, to be judged: `python -m benchmarks.facts.sample FILE...`"""

import json
import random
import tempfile
import time
from pathlib import Path

import click

from benchmarks import lives
from benchmarks.vaults import import_whole
from keepsake import Vault
from keepsake.models import Models
from keepsake.records import Fact


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--facts", "most", default=100, help="The size of the sample.")
def main(files: tuple[Path, ...], most: int) -> None:
    """Prints a seeded sample of the facts as JSON Lines, each with its first quote.

    Where a memory lists a word of each of its `facts`, it also says how many were found.
    """
    models, memories, started = Models(), 0, time.monotonic()
    found: list[Fact] = []
    labelled: set[tuple[str, str]] = set()
    for file in files:
        with tempfile.TemporaryDirectory() as folder, Vault(folder, models=models) as vault:
            import_whole(vault, file, vectors=False)
            vault.upkeep.run("consolidate")
            memories += vault.memories.count()
            found += vault.facts.all()
        rows = lives.read_lines(file)
        labelled |= {(row["author"], word.lower()) for row in rows for word in row.get("facts", ())}
    for fact in random.Random(0).sample(found, min(most, len(found))):
        told = [fact.subject, fact.attribute, fact.value, fact.status, fact.sources[0].text]
        print(json.dumps(told, ensure_ascii=False))
    seconds = time.monotonic() - started
    click.echo(f"{len(found)} facts from {memories} memories in {seconds:.0f} s.", err=True)
    if labelled:
        recalled = sum(
            any(fact.subject == author and word in fact.value.lower() for fact in found)
            for author, word in labelled
        )
        click.echo(f"They hold {recalled} of the {len(labelled)} that are labelled.", err=True)


if __name__ == "__main__":
    main()
