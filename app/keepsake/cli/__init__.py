"""The `keepsake` command."""

import io
import sys
from pathlib import Path
from typing import Any

import click

from keepsake.cli import (
    asking,
    audit,
    chatting,
    doctor,
    erasing,
    importing,
    leaving,
    locking,
    memories,
    setup,
    topics,
    upkeep,
)
from keepsake.cli.session import Session
from keepsake.cli.terminal import warn
from keepsake.errors import KeepsakeError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeepsakeError as error:
            warn(f"Error: {error}")
            ctx.exit(1)


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "--vault",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="The vault's folder. Default: KEEPSAKE_VAULT, else your data folder.",
)
@click.version_option(package_name="keepsake")
@click.pass_context
def keepsake(context: click.Context, folder: Path | None) -> None:
    """A private assistant that remembers your life.

    With no command it opens the window or, with no display, chats in the terminal.
    """
    context.obj = Session(folder)
    context.call_on_close(context.obj.close)
    if context.invoked_subcommand is None:
        chatting.open_window_or_chat(context.obj)


for module in (
    importing,
    memories,
    asking,
    chatting,
    topics,
    upkeep,
    audit,
    erasing,
    locking,
    leaving,
    setup,
    doctor,
):
    for command in module.COMMANDS:
        keepsake.add_command(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A Windows pipe would otherwise take the code page, which lacks most of Unicode.
            stream.reconfigure(encoding="utf-8", errors="replace")
    keepsake(prog_name="keepsake")
