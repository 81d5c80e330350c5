"""Messages and child processes. Stdout and stdin are left untouched, for Keepsake itself."""

import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

Command = Sequence[str | Path]

PROBE_SECONDS = 60


class SetupError(Exception):
    """Set-up cannot go on; the message says what the person can do."""


def say(message: str) -> None:
    print(f"Keepsake set-up: {message}", file=sys.stderr, flush=True)


def run(command: Command, env: Mapping[str, str] | None = None, cwd: Path | None = None) -> bool:
    """Run a step, showing its output, and tell whether it succeeded."""
    step = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, env=env, cwd=cwd)
    return step.returncode == 0


def probe(command: Command) -> str:
    """What a command prints, or nothing if it is missing, fails or hangs."""
    try:
        return subprocess.check_output(
            command,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            errors="replace",
            timeout=PROBE_SECONDS,
        ).strip()
    except (OSError, subprocess.SubprocessError):
        return ""
