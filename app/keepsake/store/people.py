"""Who wrote the memories, and which of those authors are the person."""

from collections.abc import Callable, Iterable

from keepsake.records import ME
from keepsake.store import meta
from keepsake.store.database import Sql

IsPerson = Callable[[str | None, str | None], bool]
Speakers = Callable[[str, str | None], str]


def own_names(sql: Sql) -> list[str]:
    return list(meta.setting(sql, "me.names", []))


def set_own_names(sql: Sql, names: list[str]) -> None:
    meta.set_setting(sql, "me.names", names)
    meta.next_revision(sql)


def offered_names(sql: Sql) -> list[str]:
    """Those that the person has been asked about."""
    return list(meta.setting(sql, "me.offered", []))


def set_offered_names(sql: Sql, names: Iterable[str]) -> None:
    meta.set_setting(sql, "me.offered", sorted(set(names)))


def recogniser(sql: Sql) -> IsPerson:
    """Tells from an author and their address whether it is the person."""
    names = {ME, *(name.casefold() for name in own_names(sql))}
    return lambda author, address: (author or "").casefold() in names or address in names


def speakers(sql: Sql) -> Speakers:
    """Gives "me" or the author's name. Stricter than `recogniser`: a sender can use any name."""
    names = {name.casefold() for name in own_names(sql)}
    knows_addresses = any("@" in name for name in names)

    def speaker(author: str, address: str | None) -> str:
        if address is None:
            return ME if author.casefold() in {ME, *names} else author
        if address in names or (author.casefold() in names and not knows_addresses):
            return ME
        return address if author.casefold() in {ME, *names} else author

    return speaker


def matcher(sql: Sql, name: str) -> IsPerson:
    """Matches an address, a whole name, or whole words of one ("ana" for "Ana Costa")."""
    wanted = name.strip().casefold()
    if wanted == ME:
        return recogniser(sql)
    return lambda author, address: address == wanted or f" {wanted} " in f" {author} ".casefold()


def authors(sql: Sql) -> list[tuple[str, str | None, int]]:
    """Each author and address, with their number of memories."""
    return sql.execute(
        "SELECT author, address, count(*) FROM memories WHERE +trashed = 0 AND author NOT NULL "
        "GROUP BY 1, 2"
    ).fetchall()


def correspondence(sql: Sql) -> list[tuple[str, str, str | None, str | None, str, bool, int]]:
    """Imported mail and chat, counted by kind, author, address, chat, recipients and 'sent'."""
    return sql.execute(
        """
        SELECT kind, author, address, iif(kind = 'message', thread, NULL), recipients,
               instr(lower(tags), '"sent"') > 0, count(*)
        FROM memories
        WHERE +trashed = 0 AND kind IN ('email', 'message') AND author NOT NULL AND +file NOT NULL
        GROUP BY 1, 2, 3, 4, 5, 6
        """
    ).fetchall()
