"""How long a command keeps someone waiting, against what Python and the embedder cost anyway."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.measuring import median, print_table, ratio, timed
from benchmarks.vaults import SAMPLE_LIFE

_PYTHON = ("-c", "pass")
_LIBRARY = ("-c", "import sentence_transformers")
_QUESTION = "Who has the spare key?"
# Each command, with the least that it could cost.
_COMMANDS = {
    ("--help",): _PYTHON,
    ("list",): _PYTHON,
    ("search", "--words", _QUESTION): _PYTHON,
    ("search", _QUESTION): _LIBRARY,
}


@click.command()
@click.option(
    "--vault",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Default: a new one that holds the sample life.",
)
@click.option("--rounds", type=click.IntRange(1), default=5, show_default=True)
def interfaces(vault: Path | None, rounds: int) -> None:
    """Wall time of commands, from start to exit."""
    with TemporaryDirectory() as scratch:
        keepsake = ("-m", "keepsake", "--vault", str(vault or scratch))
        if not vault:
            _run([*keepsake, "import", str(SAMPLE_LIFE)])
        runs = [_PYTHON, _LIBRARY, *((*keepsake, *command) for command in _COMMANDS)]
        timings = [{run: timed(_run, run)[1] for run in runs} for _ in range(rounds)]
    seconds = {run: median([timing[run] for timing in timings]) for run in runs}
    print_table(
        f"Commands, in seconds (median of {rounds})",
        ["Command", "Time", "Baseline", "Its time", "Against it"],
        [
            [
                f"`{' '.join(word for word in command if word != _QUESTION)}`",
                f"{seconds[*keepsake, *command]:.3f}",
                f'`python -c "{baseline[-1]}"`',
                f"{seconds[baseline]:.3f}",
                ratio(seconds[*keepsake, *command], seconds[baseline]),
            ]
            for command, baseline in _COMMANDS.items()
        ],
    )


def _run(arguments: Sequence[str]) -> None:
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
