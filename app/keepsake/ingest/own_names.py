"""Guessing which of the names in imported mail and chats are the person's own."""

import json
import re
from collections import Counter, defaultdict

from keepsake.records import ASSISTANT, ME, Identity
from keepsake.store import people
from keepsake.store.database import Sql

_MOST_OFFERED = 12
_NAME_AND_ADDRESS = re.compile(r"(.*)<([^<>]*)>")


def candidates(sql: Sql) -> list[Identity]:
    """The person is whoever is party to nearly all the mail, and to every chat."""
    own, is_me = people.own_names(sql), people.recogniser(sql)
    written: Counter[str] = Counter()
    mail: Counter[str] = Counter()
    received: Counter[str] = Counter()
    chats: defaultdict[str, set[str | None]] = defaultdict(set)
    names_at: defaultdict[str, Counter[str]] = defaultdict(Counter)
    likely: set[str] = set()
    mails = 0
    for kind, author, address, chat, recipients, sent, count in people.correspondence(sql):
        written[author] += count
        if kind == "message":
            chats[author].add(chat)
            continue
        mails += count
        to = {_address(recipient) for recipient in json.loads(recipients)}
        # Whom the person writes to is somebody else.
        if not is_me(author, address):
            received.update(dict.fromkeys(to, count))
        mail.update(dict.fromkeys(to | {address or author}, count))
        if address:
            names_at[address][author] += count
        if sent:
            likely.add(address or author)
    likely |= _clear_leader(received, least=mails / 3) if not likely else set()
    all_chats = set().union(*chats.values())
    in_chats = Counter({name: len(joined) for name, joined in chats.items()})
    likely |= _clear_leader(in_chats, least=max(2, len(all_chats) / 2))
    # A mailing list sends under many names from one address, so only the usual one is taken.
    likely |= {names_at[address].most_common(1)[0][0] for address in likely if names_at[address]}

    is_own = {name.casefold() for name in own}
    counts = written | mail
    names = [name for name in counts if name.casefold() not in {ME, ASSISTANT, *is_own}]
    names.sort(key=lambda name: (name not in likely, -in_chats[name], -counts[name], name))
    return [
        Identity(name, counts[name], name in likely, is_me=name in own)
        for name in [*own, *names[:_MOST_OFFERED]]
    ]


def _address(recipient: str) -> str:
    match = _NAME_AND_ADDRESS.fullmatch(recipient)
    return match[2].lower() if match else recipient


def _clear_leader(counts: Counter[str], least: float) -> set[str]:
    (leader, most), (_, second) = [*counts.most_common(2), ("", 0), ("", 0)][:2]
    return {leader} if most >= least and most > second else set()
