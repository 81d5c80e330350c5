"""What ChatGPT's and Claude's exports share: a list of conversations, each a tree of messages."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime

from keepsake.records import ASSISTANT, ME, Kind, Problem, Record
from keepsake.sources.chats.exports import MALFORMED, fingerprint, time_of
from keepsake.sources.file import File, LeftOut, Unreadable, kept_without, problem
from keepsake.sources.json_stream import Object, items, keys_in_head

# The list, the list inside an object, or one conversation alone as browser extensions save it.
_PREFIXES = ("item.", "conversations.item.", "")
_AUTHORS = {"user": ME, "human": ME, "assistant": ASSISTANT}
_MACHINERY = {"system", "developer", "tool"}


class Conversation:
    """Makes the records of one conversation, in order."""

    def __init__(self, service: str, key: object, title: object, started: object) -> None:
        self._title = str(title or "").strip() or None
        # Titles such as "New chat" recur.
        self._thread = f"{self._title or 'Untitled'} ({service} {fingerprint(str(key))[:6]})"
        self._key = key
        self._started = started
        self._time: datetime | None = None
        self._faults: list[Exception] = []

    def record(
        self,
        text: str,
        author: str | None,
        source_id: object,
        written: object,
        kind: Kind = "message",
        title: str | None = None,
    ) -> Record:
        """A message with no time of its own has that of the one before."""
        try:
            self._time = time_of(written) or self._time or time_of(self._started)
        except Unreadable as error:
            self._faults.append(kept_without(error, "message"))
        return Record(
            text,
            kind,
            source_id=str(source_id) if source_id else None,
            time=self._time,
            author=author,
            thread=self._thread,
            title=title or self._title,
            fingerprint=fingerprint(f"{self._key} {source_id} {text}") if source_id else None,
        )

    def note(self, text: str, author: str, written: object, title: str) -> Record:
        """What the service knew of the person. It recurs in many conversations, and is one note."""
        time = self.record(text, author, None, written).time
        key = fingerprint(f"{title} {text}")
        return Record(text, time=time, author=author, title=title, fingerprint=key)

    def each(
        self,
        messages: Iterable[Object],
        convert: Callable[[Object, "Conversation"], Iterable[Record]],
    ) -> Iterator[Record | Exception]:
        """A bad message yields its error, and the rest are still read."""
        for message in messages:
            try:
                yield from convert(message, self)
            except MALFORMED as error:
                self._faults.append(error)
        yield from self._faults


def speaker(role: str) -> tuple[bool, str | None]:
    """Whether this role takes part in the conversation, and its author if that is known."""
    role = role.strip().lower()
    return role not in _MACHINERY, _AUTHORS.get(role)


def conversations_path(file: File, *keys: str) -> str | None:
    """Where the file has objects with all these keys."""
    found = keys_in_head(file)
    for prefix in _PREFIXES:
        if prefix + keys[0] in found and found.issuperset(prefix + key for key in keys):
            return prefix.rstrip(".")
    return None


def read_conversations(
    file: File, path: str, convert: Callable[[Object], Iterable[Record | Exception]]
) -> Iterator[Record | Problem]:
    notes: set[str | None] = set()
    found = False
    for number, conversation in enumerate(items(file, path), 1):
        try:
            results = list(convert(conversation))
        except MALFORMED as error:
            results = [error]
        for result in results:
            found = True
            if isinstance(result, Exception):
                yield problem(file.path, result, f"conversation {number}")
            elif result.kind != "note":
                yield result
            elif result.fingerprint not in notes:
                notes.add(result.fingerprint)
                yield result
    if not found:
        raise LeftOut("The export has no messages with text.")


def branch(nodes: Mapping[str, Object], leaf: str, parent_key: str) -> list[Object]:
    """The messages as the person last saw them, without those they edited or had rewritten."""
    path: dict[str, Object] = {}
    while leaf in nodes and leaf not in path:
        path[leaf] = nodes[leaf]
        leaf = nodes[leaf].get(parent_key, "")
    return list(reversed(path.values()))
