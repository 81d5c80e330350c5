"""`facts`, `upkeep`, `schedule`, `changes` and `undo`."""

from dataclasses import asdict, replace
from datetime import datetime, time
from typing import Any

import click

from keepsake.cli import options
from keepsake.cli.session import Session, pass_session
from keepsake.cli.terminal import counted, say, say_json, warn
from keepsake.records import UPKEEP_JOBS, Fact

_LISTED = 50
# As many as SQLite can number.
_ID = click.IntRange(1, 2**63 - 1)


@click.group(invoke_without_command=True)
@click.option("--at", type=options.iso_time, metavar="DATE", help="Those that held on this day.")
@click.option("--all", "everything", is_flag=True, help="Past, doubted and archived ones too.")
@click.option("--conflicts", is_flag=True, help="Those that contradict each other.")
@options.as_json
@pass_session
def facts(
    session: Session, at: datetime | None, everything: bool, conflicts: bool, as_json: bool
) -> None:
    """Show what Keepsake holds to be true, or confirm, correct or reject it."""
    if click.get_current_context().invoked_subcommand:
        return
    if sum(map(bool, (at, everything, conflicts))) > 1:
        raise click.UsageError("Give only one of --at, --all and --conflicts.")
    known = session.vault.facts
    if conflicts:
        found = [fact for one in known.conflicts() for fact in (one.standing, one.rival)]
    else:
        found = known.all() if everything else known.current(at)
    for fact in found:
        _show(fact, as_json)
    if not found and not as_json:
        warn("No conflicts." if conflicts else "No facts. `keepsake upkeep` looks for them.")


@facts.command("confirm")
@click.argument("fact_id", metavar="ID", type=_ID)
@options.as_json
@pass_session
def _confirm(session: Session, fact_id: int, as_json: bool) -> None:
    """It is right, and upkeep must leave it so."""
    session.vault.facts.confirm(fact_id)
    _show(session.vault.facts.get(fact_id), as_json)


@facts.command("reject")
@click.argument("fact_id", metavar="ID", type=_ID)
@click.option("--undo", "take_back", is_flag=True, help="Take back a rejection or confirmation.")
@options.as_json
@pass_session
def _reject(session: Session, fact_id: int, take_back: bool, as_json: bool) -> None:
    """It is wrong, and upkeep must not bring it back."""
    known = session.vault.facts
    (known.reset if take_back else known.reject)(fact_id)
    _show(known.get(fact_id), as_json)


@facts.command("correct")
@click.argument("fact_id", metavar="ID", type=_ID)
@click.argument("value")
@options.as_json
@pass_session
def _correct(session: Session, fact_id: int, value: str, as_json: bool) -> None:
    """Give the right value."""
    _show(session.vault.facts.correct(fact_id, value), as_json)


@click.command()
@click.argument("name", metavar="[JOB]", required=False, type=click.Choice(UPKEEP_JOBS, False))
@options.now
@options.as_json
@pass_session
def upkeep(session: Session, name: str | None, now: datetime | None, as_json: bool) -> None:
    """Run upkeep now, to its end: triage, consolidate, decay, audit and contextualize."""
    with session.job() as job:
        run = session.vault.upkeep.run(name or (), now=now, job=job)
    jobs = [j for j in UPKEEP_JOBS if name in (None, j)]
    for one in jobs:
        count = run.changes.get(one, 0)
        if as_json:
            say_json({"run": run.id, "job": one, "changes": count})
        else:
            state = "" if one in run.finished else ", unfinished"
            say(f"{one:<14} {counted(count, 'change')}{state}")
    if run.changes:
        warn(
            f"`keepsake changes {run.id}` lists them, and `keepsake undo {run.id}` takes them back."
        )
    if not set(jobs) <= set(run.finished):
        raise click.exceptions.Exit(1)


@click.command()
@click.option("--at", type=time.fromisoformat, metavar="HH:MM", help="The time of day.")
@click.option("--minutes", type=click.IntRange(1), help="How long a run may take.")
@click.option("--on/--off", "enabled", default=None)
@options.as_json
@pass_session
def schedule(session: Session, /, as_json: bool, **given: Any) -> None:
    """Show or set when the window runs upkeep by itself."""
    upkeep = session.vault.upkeep
    if changed := {name: value for name, value in given.items() if value is not None}:
        upkeep.set_schedule(replace(upkeep.schedule(), **changed))
    plan, due = upkeep.schedule(), upkeep.next_run()
    if as_json:
        say_json(asdict(plan) | {"at": f"{plan.at:%H:%M}", "next": due and due.isoformat()})
    elif due:
        when = f"{due:%Y-%m-%d %H:%M}" if due > datetime.now() else "at the next idle moment"
        say(f"Daily at {plan.at:%H:%M}, for at most {plan.minutes:g} minutes. Next: {when}.")
    else:
        say("Off.")


@click.command()
@click.argument("run", required=False, type=_ID)
@click.option(
    "-n", "--limit", type=click.IntRange(1), help=f"Default: {_LISTED}, or all with --json."
)
@options.as_json
@pass_session
def changes(session: Session, run: int | None, limit: int | None, as_json: bool) -> None:
    """Show what upkeep changed and why, latest run first."""
    found = session.vault.upkeep.changes(run, most=limit or (None if as_json else _LISTED))
    for change in found:
        if as_json:
            say_json(asdict(change) | {"time": change.time.isoformat()})
            continue
        about = " ".join(change.about.split()) + ("  (undone)" if change.undone else "")
        say(f"{change.id}  run {change.run}  {change.action}  {about}", dim=True)
        say(f"    {change.before or 'nothing'} → {change.after or 'nothing'}\n    {change.reason}")
    if not found:
        warn("No changes.")


@click.command()
@click.argument("number", metavar="RUN", type=_ID)
@click.option("--change", "is_change", is_flag=True, help="The number is one change's instead.")
@options.as_json
@pass_session
def undo(session: Session, number: int, is_change: bool, as_json: bool) -> None:
    """Take back what a run of upkeep changed."""
    upkeep = session.vault.upkeep
    count = (upkeep.undo_change if is_change else upkeep.undo_run)(number)
    if as_json:
        say_json({"run": None if is_change else number, "job": "undo", "changes": count})
    else:
        say(f"Took back {counted(count, 'change')}.")


def _show(fact: Fact, as_json: bool) -> None:
    if as_json:
        say_json(fact.as_json())
        return
    state = ", ".join(filter(None, [fact.status, fact.verdict, fact.span]))
    say(f"{fact.id}  {fact.subject}, {fact.attribute}: {fact.value}  ({state})")
    for quote in fact.sources[-2:]:
        say(f"    {quote.memory}  “{quote.text}”", dim=True)


COMMANDS = (facts, upkeep, schedule, changes, undo)
