"""`lock`."""

import os
import sys

import click

from keepsake.cli import options
from keepsake.cli.session import Session, ask_passphrase, pass_session
from keepsake.cli.terminal import say, say_json, warn
from keepsake.errors import KeepsakeError


@click.group(invoke_without_command=True)
@options.as_json
@pass_session
def lock(session: Session, as_json: bool) -> None:
    """Show, set and change the vault's passphrase."""
    if click.get_current_context().invoked_subcommand:
        return
    state = session.lock
    if as_json:
        held = {"recovery_key": state.has_recovery_key, "remembered": state.is_remembered}
        say_json({"locked": state.is_set} | held)
    elif not state.is_set:
        say("The vault is not locked. `keepsake lock set` encrypts it.")
    else:
        say("The vault is locked" + ", and its key is in the keyring" * state.is_remembered + ".")
        if not state.has_recovery_key:
            say("It has no recovery key. `keepsake lock recovery-key` makes one.")


@lock.command("set")
@options.as_json
@pass_session
def _set(session: Session, as_json: bool) -> None:
    """Encrypt the vault, and show its recovery key."""
    _show(session.lock.set(_given("KEEPSAKE_PASSPHRASE", is_new=True)), as_json)


@lock.command("change")
@pass_session
def _change(session: Session) -> None:
    """Change the passphrase. The recovery key will do for the old one."""
    old = _given("KEEPSAKE_PASSPHRASE")
    session.lock.change(old, _given("KEEPSAKE_NEW_PASSPHRASE", is_new=True))
    say("The passphrase is changed. Earlier backups keep the old one.")


@lock.command("recovery-key")
@options.as_json
@pass_session
def _recovery_key(session: Session, as_json: bool) -> None:
    """Make a new recovery key. The old one stops working."""
    _show(session.lock.new_recovery_key(_given("KEEPSAKE_PASSPHRASE")), as_json)


@lock.command("remember")
@pass_session
def _remember(session: Session) -> None:
    """Keep the key in the system's keyring, so that the vault opens without asking."""
    session.lock.remember(_given("KEEPSAKE_PASSPHRASE"))
    say("The vault now opens whenever you are logged in.")


@lock.command("forget")
@pass_session
def _forget(session: Session) -> None:
    """Take the key out of the keyring."""
    session.lock.forget()
    say("The key is not in the keyring.")


@lock.command("remove")
@pass_session
def _remove(session: Session) -> None:
    """Decrypt the vault."""
    session.lock.remove(_given("KEEPSAKE_PASSPHRASE"))
    say("The vault is no longer locked.")


def _given(variable: str, is_new: bool = False) -> str:
    """Never an argument, which the shell's history and other users would see."""
    if passphrase := os.environ.get(variable):
        return passphrase
    if not sys.stdin.isatty():
        raise KeepsakeError(f"There is no terminal to ask in. Set {variable}.")
    return ask_passphrase(is_new)


def _show(recovery_key: str, as_json: bool) -> None:
    warn("This recovery key opens the vault in place of the passphrase. Keep it somewhere else:")
    if as_json:
        say_json({"recovery_key": recovery_key})
    else:
        say(recovery_key)


COMMANDS = (lock,)
