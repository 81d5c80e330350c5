"""`doctor`."""

from dataclasses import asdict

import click

from keepsake.cli import options
from keepsake.cli.session import Session, pass_session
from keepsake.cli.terminal import say, say_json
from keepsake.errors import Locked, VaultError
from keepsake.records import Finding


@click.command()
@click.option("--check-only", is_flag=True, help="Repair nothing.")
@options.as_json
@pass_session
def doctor(session: Session, check_only: bool, as_json: bool) -> None:
    """Check the vault, the GPU and the models, and rebuild what is derived and has gone wrong."""
    try:
        vault = session.vault
    except Locked:
        raise
    except VaultError as error:
        findings = [Finding("Database", "failed", str(error))]
    else:
        with session.job() as job:
            findings = vault.doctor.examine(repair=not check_only, job=job)
    for finding in findings:
        if as_json:
            say_json(asdict(finding))
        else:
            say(f"{finding.state:<9} {finding.topic:<13} {finding.detail}")
    if any(finding.state == "failed" for finding in findings):
        raise SystemExit(1)


COMMANDS = (doctor,)
