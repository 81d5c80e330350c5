"""`import`, `index` and `sources`."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from keepsake.cli import options, setup
from keepsake.cli.session import Session, pass_session
from keepsake.cli.terminal import counted, say, say_json, warn
from keepsake.records import STAGES, ImportReport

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
    help='Put off slow stages: with "vectors" it returns once keyword search works.',
)
@options.as_json
@pass_session
def import_(
    session: Session, paths: tuple[Path, ...], defer: tuple[list[str], ...], as_json: bool
) -> None:
    """Import files and folders. Run it again to resume, or to pick up changes."""
    vault = session.vault
    with session.job() as job:
        report = vault.import_paths(paths, defer=[s for group in defer for s in group], job=job)
    for error in report.errors[:_ERRORS_SHOWN]:
        warn(str(error))
    if as_json:
        say_json(report.as_json())
    else:
        say(_summary(report))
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
@pass_session
def index(session: Session) -> None:
    """Compute the vectors that an import put off."""
    with session.job() as job:
        session.vault.index(job)
    warn("Everything is indexed.")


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
        memories = counted(source.memories, "memory", "memories")
        say(f"{source.path}  {memories}, {source.imported:%Y-%m-%d %H:%M}{state}")
        for problem in problems:
            say(f"    {'skipped' if problem.skipped else 'failed'}  {problem}", dim=problem.skipped)


def _summary(report: ImportReport) -> str:
    counts = {
        "updated": report.updated,
        "unchanged": report.unchanged,
        "skipped": len(report.skipped),
        "failed": len(report.errors),
    }
    parts = [f"Added {counted(report.added, 'memory', 'memories')}"]
    parts += [f"{count:,} {label}" for label, count in counts.items() if count]
    unexplained = report.skipped or len(report.errors) > _ERRORS_SHOWN
    return ", ".join(parts) + (". `keepsake sources` says why." if unexplained else ".")


COMMANDS = (import_, index, sources)
