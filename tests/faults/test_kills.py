"""A few of the kills of `python -m benchmarks.faults`. It forks, so it has its own process."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="The harness forks")


def harness(*arguments):
    command = [sys.executable, "-m", "benchmarks.faults", *arguments]
    return subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)


def test_three_kills_in_each_kind_of_work_leave_no_fault():
    result = harness("--kills", "21")
    assert result.returncode == 0, result.stdout + result.stderr
    assert "| all | 21 |" in result.stdout


@pytest.mark.parametrize(
    ("plant", "work", "signs"),
    [
        ("log-dropped", "edit", ["lost"]),
        ("no-scrubbing", "erase", ["erased bytes"]),
        ("no-transactions", "edit", ["torn", "doctor"]),
    ],
)
def test_a_planted_fault_is_noticed(plant, work, signs):
    # It stops at the first fault, which as few as one kill in fifteen may leave.
    result = harness("--plant", plant, "--only", work, "--kills", "200")
    assert result.returncode == 1
    assert any(f"steps: {sign}" in result.stdout for sign in signs), result.stdout + result.stderr
