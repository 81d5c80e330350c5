"""`audit export` and `audit verify`."""

from dataclasses import asdict
from pathlib import Path

import click

from keepsake.cli import options
from keepsake.cli.session import Session, pass_session
from keepsake.cli.terminal import counted, say, say_json
from keepsake.records import Filter


@click.group()
def audit() -> None:
    """Export what Keepsake holds and why, or check such an export."""


@audit.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--about", metavar="TEXT", help="Only what holds these words.")
@click.option("--related", is_flag=True, help="With --about, also what is close in meaning.")
@options.filters
@options.as_json
@pass_session
def export(
    session: Session, file: Path, about: str | None, related: bool, where: Filter, as_json: bool
) -> None:
    """Write an audit to FILE, which ends in .html, .pdf, .json or .csv."""
    if related and about is None:
        raise click.UsageError("--related needs --about.")
    with session.job() as job:
        summary = session.vault.audit.export(
            file, about=about, related=related, where=where, job=job
        )
    if as_json:
        say_json(asdict(summary))
        return
    counts = (
        counted(summary.memories, "memory", "memories"),
        counted(summary.facts, "fact"),
        counted(summary.changes, "change"),
        counted(summary.answers, "answer"),
    )
    say(f"Wrote {summary.file}: {', '.join(counts)}.")
    say("\n".join(summary.selection), dim=True)


@audit.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@options.as_json
@pass_session
def verify(session: Session, file: Path | None, as_json: bool) -> None:
    """Check the vault's history and, if given, a JSON audit."""
    result = session.vault.audit.verify(file)
    if as_json:
        say_json({"ok": result.ok} | asdict(result))
    else:
        findings = {"Good": result.checked, "WRONG": result.problems, "Unknown": result.unchecked}
        for label, sentences in findings.items():
            for sentence in sentences:
                say(f"{label:<8} {sentence}")
    if not result.ok:
        raise click.exceptions.Exit(1)


COMMANDS = (audit,)
