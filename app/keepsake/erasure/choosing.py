"""From what the person names to the memories that would go."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from email.utils import parseaddr
from heapq import nlargest

from keepsake.records import ME, Filter, Memory
from keepsake.sources import attachments
from keepsake.store import conversations, erasing, listing, memories, people, words
from keepsake.store.database import Sql

_MOST_COMPARED, _SENTENCES_COMPARED, _SHORTEST_COPY = 5, 12, 20
_SENTENCE_END = re.compile(r"[.!?。]\s|[.!?。]$|\n\n")
_ACCENTS = re.compile("[\u0300-\u036f]")


class Wording:
    """Finds a text whatever its case, accents, apostrophes and spacing."""

    def __init__(self, text: str, inside_words: bool = False) -> None:
        parts = _plain(text).split()
        # So that "Ana" does not take "banana" with it.
        start, end = (
            "" if inside_words or not edge.isalnum() or words.UNSPACED.match(edge) else guard
            for edge, guard in ((parts[0][0], r"(?<![^\W_])"), (parts[-1][-1], r"(?![^\W_])"))
        )
        self._longest = max(parts, key=len)
        self._pattern = re.compile(start + r"\s+".join(map(re.escape, parts)) + end)

    def __call__(self, text: str | None) -> bool:
        if not text or self._longest not in (text := _plain(text)):
            return False
        # A Latin name stands in Chinese or Japanese with no space around it.
        spaced = text if text.isascii() else words.UNSPACED.sub(r" \g<0> ", text)
        return bool(self._pattern.search(text) or self._pattern.search(spaced))


def is_blank(text: str) -> bool:
    return not _plain(text).strip()


def _plain(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare).replace("’", "'")


def from_source(sql: Sql, path: str) -> set[int]:
    return listing.with_trash(sql, Filter(source=path))


def in_conversation(sql: Sql, name: str) -> set[int]:
    """A chat with Keepsake by its id, or an imported one by its thread."""
    return erasing.in_threads(sql, [name, conversations.thread_of(name)])


def of_person(sql: Sql, name: str) -> set[int]:
    """What they wrote, the mail to them, and their card."""
    written = listing.with_trash(sql, Filter(person=name))
    if name.strip().casefold() == ME:
        return written
    is_them = people.matcher(sql, name)
    addresses = erasing.addresses_of(sql, written) | ({name.casefold()} if "@" in name else set())

    def is_addressee(recipient: str) -> bool:
        shown, address = parseaddr(recipient.casefold()) if "@" in recipient else (recipient, None)
        return address in addresses or is_them(shown, address)

    cards = set(listing.numbers(sql, Filter(kinds=("contact",))))
    theirs = [erasing.holding(sql, Wording(address), among=cards) for address in addresses]
    return written.union(erasing.addressed_to(sql, is_addressee), *theirs)


def with_attachments(sql: Sql, numbers: set[int]) -> set[int]:
    if not (attached := erasing.attached_in_files_of(sql, numbers)):
        return numbers
    parents = {
        (memory.source, attachments.parent_id(memory)) for memory in memories.each(sql, numbers)
    }
    return numbers | {
        number
        for number, path, source_id in attached
        if any((path, parent) in parents for parent in attachments.parent_ids(source_id))
    }


def repeating(sql: Sql, numbers: Sequence[int]) -> set[int]:
    """The memories that hold one of their longest sentences: copies, quotations and forwards."""
    chosen: Iterable[Memory] = memories.each(sql, numbers) if len(numbers) <= _MOST_COMPARED else ()
    sentences = [
        _unquoted(sentence)
        for memory in chosen
        for sentence in nlargest(_SENTENCES_COMPARED, _SENTENCE_END.split(memory.text), key=len)
    ]
    if not (sentences := [one for one in sentences if len(one) >= _SHORTEST_COPY]):
        return set()
    return erasing.holding(sql, lambda text: any(map(_unquoted(text or "").count, sentences)))


def _unquoted(text: str) -> str:
    return " ".join(text.replace(">", " ").split())
