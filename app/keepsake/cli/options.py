"""Options that several commands share."""

import functools
from collections.abc import Callable
from dataclasses import fields
from datetime import date, datetime
from pathlib import Path
from typing import Any

import click

from keepsake.records import KINDS, Filter

Command = Callable[..., None]


def iso_time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(f"{text!r} is not a time like 2024-03-31 or 2024-03-31T18:30.") from None


def _iso_day(text: str) -> date:
    return iso_time(text).date()


def _absolute(text: str) -> str:
    return str(Path(text).expanduser().resolve())


as_json = click.option("--json", "as_json", is_flag=True, help="Write JSON Lines.")
now = click.option("--now", type=iso_time, metavar="ISO", help="The time to count back from.")

_FILTERS = (
    click.option(
        "--kind", "kinds", type=click.Choice(KINDS), multiple=True, help="Only this kind."
    ),
    click.option("--person", help='Only by this author, or "me".'),
    click.option("--tag", help="Only with this tag."),
    click.option("--place", help="Only from this place."),
    click.option("--since", type=_iso_day, metavar="DATE", help="Only from this day on."),
    click.option("--until", type=_iso_day, metavar="DATE", help="Only up to and on this day."),
    click.option("--source", type=_absolute, metavar="PATH", help="Only from this file or folder."),
    click.option("--topic", type=int, metavar="ID", help="Only under this topic."),
    click.option("--pinned", is_flag=True, help="Only pinned memories."),
    click.option("--trashed", is_flag=True, help="The trash instead."),
)


def filters(command: Command) -> Command:
    """Adds the filter options, and hands them to the command as `where`."""

    @functools.wraps(command)
    def with_filter(*arguments: Any, **options: Any) -> None:
        where = Filter(**{field.name: options.pop(field.name) for field in fields(Filter)})
        command(*arguments, where=where, **options)

    return functools.reduce(lambda inner, option: option(inner), reversed(_FILTERS), with_filter)
