"""Facts from real conversations, to be judged: `python -m benchmarks.facts.sample FOLDER...`"""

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


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--facts", "most", default=100, help="The size of the sample.")
def main(folders: tuple[Path, ...], most: int) -> None:
    """Prints a seeded sample of the facts as JSON Lines, each with its first quote."""
    models, found, memories = Models(), [], 0
    started = time.monotonic()
    for life in lives.find(folders):
        with tempfile.TemporaryDirectory() as folder, Vault(folder, models=models) as vault:
            import_whole(vault, life.memories, vectors=False)
            vault.upkeep.run("consolidate")
            memories += vault.memories.count()
            found += [(life.name, fact) for fact in vault.facts.all()]
    for name, fact in random.Random(0).sample(found, min(most, len(found))):
        told = [name, fact.subject, fact.attribute, fact.value, fact.status, fact.sources[0].text]
        print(json.dumps(told, ensure_ascii=False))
    seconds = time.monotonic() - started
    click.echo(f"{len(found)} facts from {memories} memories in {seconds:.0f} s.", err=True)


if __name__ == "__main__":
    main()
