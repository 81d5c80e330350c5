"""What is measured, how it is timed, and how the figures are printed."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import ParamSpec, TypeVar

import numpy as np

P = ParamSpec("P")
T = TypeVar("T")

# From a question and a count to the ids of that many memories, best first.
Search = Callable[[str, int], Sequence[str | None]]
K = 10


def timed(call: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> tuple[T, float]:
    """The call's result, and the seconds it took."""
    start = time.perf_counter()
    result = call(*args, **kwargs)
    return result, time.perf_counter() - start


def median(values: Sequence[float]) -> float:
    return float(np.median(values))


def p95(values: Sequence[float]) -> float:
    return float(np.percentile(values, 95))


def latency(seconds: Sequence[float]) -> str:
    """Median and p95, in milliseconds."""
    return f"{median(seconds) * 1000:.1f} / {p95(seconds) * 1000:.1f}"


def ratio(value: float, baseline: float) -> str:
    return f"{value / baseline:.2f}×"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [header, ["---"] * len(header), *rows]
    table = "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)
    print(f"**{title}**\n\n{table}\n", flush=True)
