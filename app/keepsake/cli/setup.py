"""`me`, `form` and `models`."""

from dataclasses import asdict
from typing import get_args

import click

from keepsake.cli import options
from keepsake.cli.server import server_commands
from keepsake.cli.session import Session, pass_session
from keepsake.cli.terminal import counted, say, say_json, warn
from keepsake.errors import ModelError
from keepsake.records import Form, Role


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--remove", is_flag=True, help="These names are not you after all.")
@options.as_json
@pass_session
def me(session: Session, names: tuple[str, ...], remove: bool, as_json: bool) -> None:
    """Record your own names and addresses, or with none, show them."""
    person = session.vault.me
    if names:
        given = {name.casefold() for name in names}
        others = [name for name in person.names() if name.casefold() not in given]
        person.set(others if remove else [*others, *names])
    likely = [one.name for one in person.candidates() if one.likely and not one.is_me]
    if as_json:
        say_json({"names": person.names(), "likely": likely})
        return
    say(f"You are: {', '.join(['me', *person.names()])}")
    if likely:
        say(f"Probably also: {', '.join(likely)}. Add a name with `keepsake me NAME`.")


def ask_who_is_me(session: Session, interactive: bool) -> None:
    person = session.vault.me
    offered = [one for one in person.candidates() if not one.is_me]
    warn("Which of these is you?")
    for number, one in enumerate(offered, 1):
        count = counted(one.memories, "memory", "memories")
        warn(f"  {number:>2} [{'x' if one.likely else ' '}] {one.name} ({count})")
    if not interactive:
        warn("Say so with `keepsake me NAME...`.")
        return

    def picked(reply: str) -> list[str]:
        numbers = reply.replace(",", " ").split()
        if not all(number.isdecimal() and int(number) <= len(offered) for number in numbers):
            raise click.BadParameter(f"Give numbers from 1 to {len(offered)}, or 0.")
        return [offered[int(number) - 1].name for number in numbers if int(number)]

    ticked = " ".join(str(number) for number, one in enumerate(offered, 1) if one.likely)
    names = click.prompt("Their numbers, or 0 for none", ticked or "0", value_proc=picked, err=True)
    person.set([*person.names(), *names])


@click.command()
@click.argument("name", required=False, type=click.Choice(get_args(Form)))
@options.as_json
@pass_session
def form(session: Session, name: Form | None, as_json: bool) -> None:
    """Show or choose the form of memories that search and answers use."""
    vault = session.vault
    if name:
        vault.form.choose(name)
        with session.job() as job:
            vault.index(job)
    if as_json:
        say_json({"form": vault.form.chosen()})
    else:
        say(vault.form.chosen())


@click.group(invoke_without_command=True)
@options.as_json
@pass_session
def models(session: Session, as_json: bool) -> None:
    """Show, choose and download the models."""
    if click.get_current_context().invoked_subcommand is None:
        _list_models(session, as_json)


models.add_command(server_commands)


@models.command("use")
@click.argument("name")
@options.as_json
@pass_session
def _use(session: Session, name: str, as_json: bool) -> None:
    """Chat with this GGUF file, checkpoint folder or hub name; "auto" picks for the machine."""
    chosen = session.vault.models
    earlier = chosen.chosen()
    had_server = chosen.servers.file.exists()
    chosen.choose(None if name == "auto" else name)
    if had_server:
        warn("The model server is no longer used: nothing more is sent there.")
    try:
        with session.job() as job:
            chosen.download("chat", job)
    except ModelError:
        chosen.choose(earlier)
        raise
    _list_models(session, as_json)


@models.command("embedder")
@click.argument("name")
@options.as_json
@pass_session
def _embedder(session: Session, name: str, as_json: bool) -> None:
    """Search this vault by meaning with another of the listed embedders, and index it anew."""
    session.vault.embedders.choose(name)
    with session.job() as job:
        session.vault.index(job)
    _list_models(session, as_json)


@models.command("download")
@click.argument("roles", nargs=-1, type=click.Choice(get_args(Role)))
@options.as_json
@pass_session
def _download(session: Session, roles: tuple[Role, ...], as_json: bool) -> None:
    """Fetch the models now, so that everything works offline."""
    needed = [r for r in get_args(Role) if r != "chat" or not session.vault.models.server()]
    with session.job() as job:
        for role in roles or needed:
            session.vault.models.download(role, job)
    _list_models(session, as_json)


def _list_models(session: Session, as_json: bool) -> None:
    shelf = session.vault.models
    server = shelf.server()
    for model in shelf.all():
        if as_json:
            say_json(asdict(model))
            continue
        size = f"{model.download_bytes / 1e6:,.0f} MB " if model.download_bytes else ""
        state = "ready" if model.ready else f"{size}to download"
        if server and model.name == server.address:
            state = f"{server.model}, on your server"
        say(f"{'*' if model.selected else ' '} {model.role:<9} {model.name}  ({state})")
    if not as_json:
        say(f"\n* in use. Kept in {shelf.folder}\n{shelf.hardware()}", dim=True)
        if server:
            say(server.notice)


COMMANDS = (me, form, models)
