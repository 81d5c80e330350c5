"""`import`, `index`, `watch` and `sources`."""

import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import get_args

import click

from keepsake.cli import options, setup
from keepsake.cli.session import Session, pass_session
from keepsake.cli.terminal import counted, say, say_json, warn
from keepsake.days import time_left
from keepsake.records import STAGES, DateOrder, ImportReport, Problem

_ERRORS_SHOWN = 20


def _stages(text: str) -> list[str]:
    stages = [stage.strip() for stage in text.split(",") if stage.strip()]
    if not set(stages) <= set(STAGES):
        raise ValueError(f"The stages are {', '.join(STAGES)}.")
    return stages


@click.command("import")
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option(
    "--defer",
    type=_stages,
    multiple=True,
    metavar="STAGES",
    help=f"Put off some of the slow stages ({', '.join(STAGES)}) until `keepsake index`.",
)
@click.option(
    "--dates",
    type=click.Choice(get_args(DateOrder)),
    help="How to read 3/4/21 in a file that does not itself tell.",
)
@click.option("--erased-too", is_flag=True, help="Bring back what you have erased.")
@options.as_json
@pass_session
def import_(
    session: Session,
    paths: tuple[Path, ...],
    defer: tuple[list[str], ...],
    dates: DateOrder | None,
    erased_too: bool,
    as_json: bool,
) -> None:
    """Import files and folders. Run it again to resume, or to pick up changes."""
    vault = session.vault
    with session.job() as job:
        deferred = [stage for group in defer for stage in group]
        report = vault.import_paths(
            paths, defer=deferred, date_order=dates, erased_too=erased_too, job=job
        )
    _show(report, as_json)
    if report.cancelled:
        warn("Stopped. What was read is kept; run the same command to resume.")
    elif report.added and vault.me.should_ask():
        setup.ask_who_is_me(session, interactive=sys.stdin.isatty() and not as_json)
    if report.added and (better := vault.embedders.suggestion()):
        warn(
            "Many of these memories are not in English. To search them by meaning in any language, "
            f"run `keepsake models embedder {better.name}`."
        )
    if report.errors or report.cancelled:
        sys.exit(1)


@click.command()
@click.option("--redo", metavar="ID", multiple=True, help="Look at or listen to this memory again.")
@click.option("--status", is_flag=True, help="Only say what is waiting.")
@options.as_json
@pass_session
def index(session: Session, redo: tuple[str, ...], status: bool, as_json: bool) -> None:
    """Do what an import put off: vectors, OCR, speech and captions."""
    vault = session.vault
    failures: list[Problem] = []
    vault.enrichment.redo(redo)
    if not status:
        vault.enrichment.look_again()
        with session.job() as job:
            # Before as well as after, since vectors take minutes and captions can take days.
            vault.index(job)
            failures = vault.enrichment.run(job)
            vault.index(job)
    for failure in failures:
        warn(str(failure))
    backlog = vault.enrichment.backlog()
    waiting = dict.fromkeys(STAGES, 0) | {"vectors": vault.unindexed()}
    waiting.update(backlog.waiting.items())
    if as_json:
        say_json(waiting | {"away": backlog.away, "seconds_left": round(backlog.seconds_left)})
    elif any(waiting.values()):
        counts = ", ".join(f"{count:,} for {stage}" for stage, count in waiting.items() if count)
        left = f"; {time_left(backlog.seconds_left)}" if backlog.waiting else ""
        say(f"Waiting: {counts}{left}.")
    elif not backlog.away and not failures:
        say("Everything is indexed.")
    if backlog.away:
        warn(f"Waiting for {counted(backlog.away, 'original')} that cannot be found just now.")
    if failures:
        sys.exit(1)


@click.command()
@click.argument("folders", metavar="[FOLDER]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--remove", is_flag=True, help="Stop watching these folders. Their memories stay.")
@options.as_json
@pass_session
def watch(session: Session, folders: tuple[Path, ...], remove: bool, as_json: bool) -> None:
    """Keep importing what is new in folders, until Ctrl+C. The window watches them too."""
    vault = session.vault
    if remove and not folders:
        raise click.UsageError("Say which folders.")
    for folder in folders:
        vault.sources.watch(folder, not remove)
    if remove:
        return
    if not (watched := [source.path for source in vault.sources.all() if source.watched]):
        raise click.UsageError("No folder is being watched yet. Name one.")
    warn(f"Watching {', '.join(watched)}. Ctrl+C stops.")

    def on_import(report: ImportReport) -> None:
        session.progress.clear()
        if report.added or report.updated or report.errors:
            _show(report, as_json)

    with session.job() as job:
        vault.sources.keep_up(job, on_import, index=True)


@click.command()
@options.as_json
@pass_session
def sources(session: Session, as_json: bool) -> None:
    """Show what was imported, and what failed or was skipped."""
    imported = session.vault.sources.all()
    if not imported:
        warn("Nothing has been imported yet. Try `keepsake import PATH`.")
    for source in imported:
        problems = session.vault.sources.problems(source.path)
        if as_json:
            details = {
                "imported": source.imported.isoformat(),
                "problems": [*map(asdict, problems)],
            }
            say_json(asdict(source) | details)
            continue
        state = "" if source.finished else ", unfinished: import it again to resume"
        state += (", watched" if source.watched else "") + (", missing" if source.missing else "")
        memories = counted(source.memories, "memory", "memories")
        say(f"{source.path}  {memories}, {source.imported:%Y-%m-%d %H:%M}{state}")
        for problem, count in Counter(problems).items():
            outcome = ("skipped" if problem.skipped else "failed") + f" {count}×" * (count > 1)
            say(f"    {outcome}  {_explained(problem)}", dim=problem.skipped)


def _show(report: ImportReport, as_json: bool) -> None:
    for error in report.errors[:_ERRORS_SHOWN]:
        warn(_explained(error))
    if as_json:
        say_json(report.as_json())
    else:
        say(_summary(report))


def _explained(problem: Problem) -> str:
    choice = " Import it again with `--dates day-first` or `--dates month-first`."
    return str(problem) + (choice if problem.needs_date_order else "")


def _summary(report: ImportReport) -> str:
    counts = {
        "updated": report.updated,
        "unchanged": report.unchanged,
        "left out as you erased them": report.erased,
        "skipped": len(report.skipped) - report.erased,
        "failed": len(report.errors),
    }
    parts = [f"Added {counted(report.added, 'memory', 'memories')}"]
    parts += [f"{count:,} {label}" for label, count in counts.items() if count]
    unexplained = counts["skipped"] or len(report.errors) > _ERRORS_SHOWN
    return ", ".join(parts) + (". `keepsake sources` says why." if unexplained else ".")


COMMANDS = (import_, index, watch, sources)
