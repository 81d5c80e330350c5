"""`models server`."""

import sys
import textwrap
from dataclasses import asdict

import click

from keepsake.cli import options
from keepsake.cli.session import Session, pass_session
from keepsake.cli.terminal import say, say_json, warn
from keepsake.records import ModelServer


@click.group("server", invoke_without_command=True)
@options.as_json
@pass_session
def server_commands(session: Session, as_json: bool) -> None:
    """Chat through your own OpenAI-compatible server, such as llama.cpp's or Ollama."""
    if click.get_current_context().invoked_subcommand is None:
        _show_server(session.vault.models.server(), as_json)


# Never an argument or a variable, which other programs and the shell's history can read.
_with_key = click.option(
    "--key", "with_key", is_flag=True, help="Ask for its key, or read that from standard input."
)


@server_commands.command("list")
@click.argument("address")
@_with_key
@options.as_json
@pass_session
def _list_served(session: Session, address: str, with_key: bool, as_json: bool) -> None:
    """List the models of the server at this address."""
    servers, key = session.vault.models.servers, _ask_for_key() if with_key else None
    _warn_of(servers.describe(address, key=key))
    with session.job() as job:
        names = servers.models(address, key=key, job=job)
    for name in names:
        if as_json:
            say_json({"model": name})
        else:
            say(name)


@server_commands.command("use")
@click.argument("address")
@click.argument("model", required=False)
@_with_key
@click.option("--upkeep", is_flag=True, help="Also send memories for facts and summaries.")
@options.as_json
@pass_session
def _use_server(
    session: Session, address: str, model: str | None, with_key: bool, upkeep: bool, as_json: bool
) -> None:
    """Send your messages, and the memories found for them, to this server from now on."""
    servers, key = session.vault.models.servers, _ask_for_key() if with_key else None
    with session.job() as job:
        server = servers.use(address, model, key=key, upkeep=upkeep, job=job)
    _show_server(server, as_json)


@server_commands.command("test")
@options.as_json
@pass_session
def _test_server(session: Session, as_json: bool) -> None:
    """Check that the chosen server answers. Only a greeting is sent."""
    with session.job() as job:
        session.vault.models.servers.check(job)
    warn("It answers.")
    _show_server(session.vault.models.server(), as_json)


@server_commands.command("off")
@options.as_json
@pass_session
def _leave_server(session: Session, as_json: bool) -> None:
    """Go back to the built-in chat model, and delete the server's key."""
    session.vault.models.servers.leave()
    _show_server(None, as_json)


def _ask_for_key() -> str:
    if sys.stdin.isatty():
        question = "Key (Enter for none)"
        return str(click.prompt(question, "", show_default=False, hide_input=True, err=True))
    return sys.stdin.readline()


def _warn_of(server: ModelServer) -> None:
    for warning in server.warnings:
        warn(warning)


def _show_server(server: ModelServer | None, as_json: bool) -> None:
    if as_json and server:
        told = {"disclosure": server.disclosure, "warnings": server.warnings}
        say_json({"server": asdict(server) | told})
    elif as_json:
        say_json({"server": None})
    elif server:
        say(f"{server.model} at {server.address}{', with a key' * server.has_key}")
        say(textwrap.fill(server.disclosure, 100, break_on_hyphens=False))
        _warn_of(server)
    else:
        say("No server is in use: the chat model runs on this computer, and nothing is sent.")
