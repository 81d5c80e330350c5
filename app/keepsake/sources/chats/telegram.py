"""Telegram Desktop's result.json, of one chat or of a whole account."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from functools import cache
from itertools import chain, groupby
from typing import Any, NamedTuple

from keepsake.records import ME, Problem, Record
from keepsake.sources import places
from keepsake.sources.chats.exports import MALFORMED, fingerprint, someone, time_of
from keepsake.sources.file import Companion, File, LeftOut, Unreadable, kept_without, problem
from keepsake.sources.json_stream import Object, items_with_parents, keys_in_head

_MESSAGES = ("messages.item", "chats.list.item.messages.item", "left_chats.list.item.messages.item")
# A file with every key of one of these is Telegram's. An account's chats may lie beyond the head.
_SIGNS = (
    *({f"{path}.{key}", f"{path}.text"} for path in _MESSAGES for key in ("from_id", "actor_id")),
    *({f"{path}.date_unixtime"} for path in _MESSAGES),
    {"about", "personal_information.user_id"},
    {"about", "contacts.about", "contacts.list"},
    {"about", "chats.about", "chats.list"},
    {"about", "profile_pictures"},
)
_WEB_PAGE = re.compile(rb'<title>Exported Data</title>.*class="page_wrap"', re.DOTALL)
_FIRST_PAGES = {"messages.html", "export_results.html"}
_EXPORT_AGAIN = (
    "This Telegram export is in HTML, which Keepsake cannot read. Export it again from Telegram "
    'Desktop with the format set to "Machine-readable JSON", and import result.json.'
)
_UNNAMED = {"saved_messages": "Saved Messages", "personal_chat": "Deleted Account"}
_BETWEEN_TWO = {"personal_chat", "bot_chat"}
_SHARED = {
    *("file_name", "file", "poll", "todo_list", "contact_information"),
    *("place_name", "location_information", "rich_message"),
}
# The service messages that record something that happened, unlike a pin or a new wallpaper.
_EVENTS = {
    "phone_call": "called",
    "group_call": "started a group call",
    "conference_call": "started a group call",
    "group_call_scheduled": "scheduled a group call",
    "create_group": "created the group",
    "create_channel": "created the channel",
    "edit_group_title": "renamed the group",
    "invite_members": "added",
    "remove_members": "removed",
    "join_group_by_link": "joined the group",
    "join_group_by_request": "joined the group",
    "joined_telegram": "joined Telegram",
}
_UNANSWERED = {"missed": "(missed)", "busy": "(declined)"}
_UNIX_EPOCH = datetime(1970, 1, 1)


class _Chat(NamedTuple):
    id: str
    type: object
    thread: str
    # The person's own "from_id", which only an account's export states.
    own_id: str | None


def recognises(file: File) -> bool:
    keys = keys_in_head(file)
    return any(map(keys.issuperset, _SIGNS)) if keys else _is_web_page(file)


def read(file: File) -> Iterator[Record | Problem]:
    if _is_web_page(file):
        # A long chat has hundreds of pages, and saying it once is enough.
        names = file.folder.names() if file.folder else ()
        said_elsewhere = file.path.name not in _FIRST_PAGES and "messages.html" in names
        raise Companion if said_elsewhere or "result.json" in names else Unreadable(_EXPORT_AGAIN)
    threads: set[str] = set()
    found = False
    for _, group in groupby(items_with_parents(file, *_MESSAGES), key=lambda pair: id(pair[1][-1])):
        first, parents = next(group)
        messages: Any = chain([first], (message for message, _ in group))  # noqa: B031
        if not parents[-1].keys() & {"name", "type"}:
            messages = list(messages)  # Saved again with sorted keys, the name comes last.
        chat = _chat(parents[-1], parents[0], threads)
        for number, message in enumerate(messages, 1):
            try:
                for record in _records(message, chat):
                    found = True
                    yield record
            except MALFORMED as error:
                yield problem(file.path, error, f"message {number} of {chat.thread}")
    if not found:
        raise LeftOut("The export has no messages with text.")


def _is_web_page(file: File) -> bool:
    return file.suffix == ".html" and bool(_WEB_PAGE.search(file.head[:2048]))


def _chat(fields: Object, account: Object, threads: set[str]) -> _Chat:
    thread = str(fields.get("name") or _UNNAMED.get(str(fields.get("type")), "Telegram"))
    if thread in threads:
        thread = f"{thread} ({fields.get('id', len(threads))})"
    threads.add(thread)
    user = (account.get("personal_information") or {}).get("user_id")
    number = str(fields.get("id") or "").removesuffix(".0")
    return _Chat(number, fields.get("type"), thread, user and f"user{user}")


def _records(message: Object, chat: _Chat) -> Iterator[Record]:
    """One, or none for a message without words. A bad date is raised after its record."""
    is_service = message.get("type") == "service"
    text = _event(message) if is_service else _plain(message.get("text"))
    position = None
    if not is_service and not _SHARED.isdisjoint(message):
        text = "\n".join(filter(None, [text, *_shared(message)]))
        if point := message.get("location_information"):
            position = float(point["latitude"]), float(point["longitude"])
            text = text or "Location: {}, {}".format(*position)
    if not text or text.isspace():
        return
    number = message.get("id")
    sent = message.get("date_unixtime") or message.get("date")
    time = fault = None
    try:
        time = _time(message)
    except Unreadable as error:
        fault = kept_without(error, "message")
    yield Record(
        text,
        "message",
        source_id=None if number is None else str(number),
        time=time,
        author=None if is_service else _author(message, chat),
        thread=chat.thread,
        place=position and places.place_at(*position),
        position=position,
        fingerprint=None if number is None else fingerprint(f"{chat.id} {number} {sent}"),
    )
    if fault:
        raise fault


def _event(message: Object) -> str:
    """Such as "Ana called (1 min 5 s)". Empty for a service message that records no event."""
    action = message.get("action", "")
    if action not in _EVENTS:
        return ""
    actor, deed = message.get("actor") or "Someone", _EVENTS[action]
    members = ", ".join(filter(None, message.get("members") or ()))
    if members == actor and action in {"invite_members", "remove_members"}:
        return f"{actor} {'joined' if action == 'invite_members' else 'left'} the group"
    title = message.get("title")
    seconds = int(message.get("duration_seconds") or message.get("duration") or 0)
    length = f"{seconds // 60} min {seconds % 60} s".removeprefix("0 min ")
    words = [
        actor,
        deed,
        title and f"“{title}”",
        members and (f"with {members}" if title else members),
        f"({length})" if seconds else None,
        _UNANSWERED.get(message.get("discard_reason", "")),
    ]
    return " ".join(filter(None, words))


def _shared(message: Object) -> Iterator[str | None]:
    """The words of whatever was sent besides text."""
    if message.get("media_type") not in {"sticker", "animation", "voice_message", "video_message"}:
        path = message.get("file") or "("  # "(File not included. …)" stands in for a path.
        yield message.get("file_name") or (None if path[0] == "(" else path.rpartition("/")[2])
    if choices := message.get("poll") or message.get("todo_list"):
        yield _plain(choices.get("question") or choices.get("title"))
        yield from (f"- {_plain(answer)}" for answer in choices.get("answers") or ())
    if contact := message.get("contact_information"):
        yield " ".join(filter(None, map(contact.get, ("first_name", "last_name", "phone_number"))))
    yield message.get("place_name")
    yield message.get("address")
    yield from _paragraphs(message.get("rich_message"))


def _plain(text: Any) -> str:
    """Text is a string, or a list of strings and styled pieces."""
    if isinstance(text, str):
        return text
    if isinstance(text, list):
        return "".join(map(_plain, text))
    if isinstance(text, dict):
        words, link = _plain(text.get("text")), text.get("href")
        return f"{words} ({link})" if link and link != words else words
    return "" if text is None else str(text)


def _paragraphs(block: object) -> Iterator[str]:
    """A rich message is a tree of headings, lists and tables, with text at its leaves."""
    if isinstance(block, dict):
        for key, value in block.items():
            yield from [_plain(value)] if key == "text" else _paragraphs(value)
    elif isinstance(block, list):
        for value in block:
            yield from _paragraphs(value)


def _author(message: Object, chat: _Chat) -> str | None:
    if "forwarded_from" in message:
        name = message["forwarded_from"]
    else:
        sender = str(message.get("from_id") or "")
        # A chat between two has the other one's id.
        not_the_other = chat.type in _BETWEEN_TWO and sender.startswith("user") and chat.id
        if (
            sender == chat.own_id
            or chat.type == "saved_messages"
            or (not_the_other and sender != f"user{chat.id}")
        ):
            return ME
        name = message.get("from")
    return someone(str(name)) if name else None


def _time(message: Object) -> datetime | None:
    """`date` is on the exporting computer's clock, and the Unix time gives that clock's offset."""
    local, unix = message.get("date"), message.get("date_unixtime")
    if local and unix:
        try:
            time = datetime.fromisoformat(local)
            offset = (time - _UNIX_EPOCH).total_seconds() - int(unix)
            return datetime.fromtimestamp(int(unix), _zone(offset))
        except (ValueError, TypeError):
            pass
    return time_of(unix or local)


@cache
def _zone(seconds: float) -> timezone:
    if seconds % 900:
        raise ValueError("The two times disagree.")
    return timezone(timedelta(seconds=seconds))
