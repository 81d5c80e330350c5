"""One family's results as Markdown tables, and every family's as a plot."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, TypeVar

from benchmarks.measuring import K, latency, median, print_table, ratio
from benchmarks.neuromem.protocol import Asked, Results, Timing
from benchmarks.neuromem.variants import ABLATIONS, VARIANTS, WHOLE

T = TypeVar("T", bound=Timing)


def recall(asked: Iterable[Asked]) -> float:
    return 100 * fmean(question.recall for question in asked)


def print_family(family: str, results: Results, baseline: str) -> None:
    """Ratios of time are to the baseline's median, at the last checkpoint."""
    print(f"### {family}\n")
    if results.asked:
        last = _last(results.asked)
        _print_recall(f"Recall@{K} at each checkpoint", results.asked, "checkpoint")
        _print_recall(f"Recall@{K} by question type, at the last checkpoint", last, "type")
        _print_ablations(_grouped(last, "system"))
        _print_latency("Query", results.asked, baseline)
    _print_latency("Insert", results.inserts, WHOLE if baseline in VARIANTS else baseline)


def plot(families: Mapping[str, Results], file: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(16, 3.2 * len(families) + 0.6), layout="constrained")
    grid = figure.subplots(len(families), 4, squeeze=False)
    systems = dict.fromkeys(a.system for results in families.values() for a in results.asked)
    # There are ten colours, so baselines start them over and are told apart by their marks.
    styles = {
        system: {"color": f"C{index}", "marker": marker}
        for marker, names in (("o", VARIANTS), ("x", [s for s in systems if s not in VARIANTS]))
        for index, system in enumerate(names)
    }

    def draw(axes: Any, entries: Sequence[T], by: str, value: Callable[[list[T]], float]) -> None:
        for system, own in _grouped(entries, "system").items():
            groups = sorted(_grouped(own, by).items())
            axes.plot(
                [str(key) for key, _ in groups],
                [value(group) for _, group in groups],
                linestyle=("-" if system in VARIANTS else "--") if by == "checkpoint" else "",
                label=system,
                **styles[system],
            )
        axes.set_xlabel(by)
        axes.grid(alpha=0.3)

    for (family, results), row in zip(families.items(), grid, strict=True):
        growth, types, queries, inserts = row
        draw(growth, results.asked, "checkpoint", recall)
        growth.set(title=f"{family}: recall@{K}")
        draw(types, _last(results.asked), "type", recall)
        types.set(title="At the last checkpoint", xlabel="")
        types.tick_params("x", labelrotation=30, labelrotation_mode="xtick", labelsize=8)
        draw(queries, results.asked, "checkpoint", _median_milliseconds)
        queries.set(title="Median query (ms)", yscale="log")
        draw(inserts, results.inserts, "checkpoint", _median_milliseconds)
        inserts.set(title="Median insert (ms)", yscale="log")
    figure.legend(
        *grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=len(styles)
    )
    figure.savefig(file, dpi=110)


def _print_recall(title: str, asked: Sequence[Asked], by: str) -> None:
    systems = {name: _grouped(own, by) for name, own in _grouped(asked, "system").items()}
    columns = sorted(next(iter(systems.values())).items())
    print_table(
        f"{title} (number of questions)",
        ["System", *(f"{key} ({len(group)})" for key, group in columns)],
        [
            [name, *(f"{recall(groups[key]):.1f}" for key, _ in columns)]
            for name, groups in systems.items()
        ],
    )


def _print_ablations(systems: Mapping[str, list[Asked]]) -> None:
    scores = {name: recall(asked) for name, asked in systems.items()}
    rows = [
        [dimension, name, f"{scores[name]:.1f}", f"{scores[name] - scores[WHOLE]:+.1f}"]
        for dimension, names in ABLATIONS.items()
        for name in names
        if {name, WHOLE} <= scores.keys()
    ]
    if rows:
        header = ["Dimension", "Variant", f"Recall@{K}", f"Against {WHOLE}"]
        print_table("Ablations, at the last checkpoint", header, rows)


def _print_latency(what: str, timings: Sequence[Timing], baseline: str) -> None:
    checkpoints = sorted(_grouped(timings, "checkpoint"))
    systems = {
        name: [_seconds(group) for _, group in sorted(_grouped(own, "checkpoint").items())]
        for name, own in _grouped(timings, "system").items()
    }
    print_table(
        f"{what} latency at each checkpoint, in ms (median / p95)",
        ["System", *map(str, checkpoints), f"Against {baseline}"],
        [
            [
                name,
                *map(latency, seconds),
                ratio(median(seconds[-1]), median(systems[baseline][-1])),
            ]
            for name, seconds in systems.items()
        ],
    )


def _grouped(entries: Iterable[T], by: str) -> dict[Any, list[T]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[getattr(entry, by)].append(entry)
    return groups


def _last(asked: Sequence[Asked]) -> list[Asked]:
    last = max((question.checkpoint for question in asked), default=0)
    return [question for question in asked if question.checkpoint == last]


def _seconds(timings: Iterable[Timing]) -> list[float]:
    return [timing.seconds for timing in timings]


def _median_milliseconds(timings: Iterable[Timing]) -> float:
    return 1000 * median(_seconds(timings))
