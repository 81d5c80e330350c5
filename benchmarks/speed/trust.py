"""What a lock and an erasure cost, against the same vault unlocked and a bare VACUUM."""

import shutil
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.measuring import K, latency, median, p95, print_table, ratio, timed
from benchmarks.speed import haystack
from benchmarks.speed.growth import built
from benchmarks.speed.synthetic import NOW, SyntheticLife, english_words
from keepsake import Lock, Vault
from keepsake.models import Models
from keepsake.store.folder import DATABASE_FILE, connect

_PASSPHRASE = "correct horse battery staple"
_QUESTIONS = 200


@click.command()
@click.option("--memories", type=click.IntRange(100), default=100_000, show_default=True)
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="As for `growth`.")
def trust(memories: int, keep: Path | None) -> None:
    """Search in a locked vault, and the time to lock and to erase."""
    models = Models()
    words = english_words(models)
    with TemporaryDirectory() as scratch:
        original = built(keep or Path(scratch), memories, words) / haystack.VAULT / DATABASE_FILE
        folders = [Path(scratch) / name for name in ("plain", "locked")]
        for folder in folders:
            folder.mkdir()
            shutil.copy(original, folder)
        with closing(connect(folders[0] / DATABASE_FILE, None)) as connection:
            _, bare = timed(connection.execute, "VACUUM")
        steps = {"Locking": timed(Lock(folders[1]).set, _PASSPHRASE)[1]}
        with (
            Vault(folders[0], models=models) as plain,
            Vault(folders[1], passphrase=_PASSPHRASE, models=models) as locked,
        ):
            _compare_search(plain, locked, [*SyntheticLife(words).questions(_QUESTIONS)])
            steps["Previewing a text"] = timed(plain.erasures.preview, matching="spare key")[1]
            steps["Erasing one memory"] = _erase(plain, 1)
            steps["Erasing one, locked"] = _erase(locked, 1)
            steps["Erasing a tenth"] = _erase(plain, memories // 10)
    print_table(
        f"{memories:,} memories; a bare VACUUM takes {bare:.2f} s",
        ["Step", "Seconds", "Against VACUUM"],
        [[step, f"{seconds:.2f}", ratio(seconds, bare)] for step, seconds in steps.items()],
    )


def _compare_search(plain: Vault, locked: Vault, questions: list[str]) -> None:
    rows = []
    for mode, by_words in (("words alone", True), ("with vectors", False)):
        seconds = [
            [timed(v.search, question, K, words=by_words, now=NOW)[1] for v in (plain, locked)]
            for question in questions
        ]
        # The first loads the indexes.
        unlocked, under_lock = zip(*seconds[1:], strict=True)
        ratios = [ratio(of(under_lock), of(unlocked)) for of in (median, p95)]
        rows.append([mode, latency(unlocked), latency(under_lock), " / ".join(ratios)])
    print_table("Median / p95, ms", ["Search", "Unlocked", "Locked", "Against unlocked"], rows)


def _erase(vault: Vault, count: int) -> float:
    erasure = vault.erasures.preview(vault.memories.ids()[:count])
    return timed(vault.erasures.erase, erasure)[1]
