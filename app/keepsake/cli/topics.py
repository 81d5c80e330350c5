"""`topics`."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from keepsake.cli import options
from keepsake.cli.session import Session, pass_session
from keepsake.cli.terminal import say, say_json, warn
from keepsake.records import Topic

if TYPE_CHECKING:
    from keepsake.vault import Vault


@click.command()
@click.option(
    "--depth",
    type=click.IntRange(min=1),
    default=3,
    metavar="N",
    help="How many levels to show: 1 for the domains alone. Default: all three.",
)
@options.as_json
@pass_session
def topics(session: Session, depth: int, as_json: bool) -> None:
    """Show the topics that your memories fall into."""
    if not session.vault.topics.children():
        warn("There are no topics yet. They appear once memories are imported and indexed.")
    for *above, topic in _paths(session.vault, depth):
        if as_json:
            say_json(asdict(topic) | {"parent": above[-1].id if above else None})
        else:
            say(f"{'    ' * len(above)}{topic.name}  {topic.memories:,}", dim=len(above) == 2)


def _paths(
    vault: "Vault", depth: int, above: tuple[Topic, ...] = ()
) -> Iterator[tuple[Topic, ...]]:
    for topic in vault.topics.children(above[-1].id if above else None):
        yield (path := (*above, topic))
        if topic.has_children and len(path) < depth:
            yield from _paths(vault, depth, path)


COMMANDS = (topics,)
