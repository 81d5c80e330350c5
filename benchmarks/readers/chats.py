"""Chat exports, shaped as the services write them."""

import json
import random
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import ijson

from benchmarks.readers.case import Case

_WORDS = "we could take the ferry on Friday if it isn't raining café tickets booked 😀 ok".split()  # noqa: SIM905
_START = datetime(2021, 3, 1)
_TURNS = 20
_WHATSAPP_LINE = re.compile(r"^(\d+/\d+/\d+, \d+:\d+) - ([^:]+): (.*)", re.MULTILINE)


def _messages(count: int, longest: int) -> Iterator[tuple[int, datetime, str]]:
    chance = random.Random(0)
    for number in range(count):
        words = chance.choices(_WORDS, k=chance.randint(2, longest))
        yield number, _START + timedelta(seconds=number * 431), " ".join(words)


def _conversations(count: int) -> Iterator[list[tuple[int, datetime, str]]]:
    messages = _messages(count, longest=250)
    while turns := list(islice(messages, _TURNS)):
        yield turns


def _write(path: Path, opening: str, members: Iterable[str], closing: str) -> Path:
    with path.open("w", encoding="utf-8") as stream:
        stream.write(opening)
        stream.writelines(f"{',' if number else ''}{text}" for number, text in enumerate(members))
        stream.write(closing)
    return path


def _write_whatsapp(folder: Path, count: int) -> Path:
    path = folder / "WhatsApp Chat with Ana.txt"
    lines = (
        f"{time:%d/%m/%Y, %H:%M} - {('Ana', 'Jo')[number % 2]}: {text}\n"
        for number, time, text in _messages(count, longest=20)
    )
    path.write_text("".join(lines), encoding="utf-8")
    return path


def _bare_whatsapp(path: Path) -> object:
    return [
        (datetime.strptime(stamp, "%d/%m/%Y, %H:%M"), sender, text)
        for stamp, sender, text in _WHATSAPP_LINE.findall(path.read_text(encoding="utf-8"))
    ]


def _write_telegram(folder: Path, count: int) -> Path:
    messages = (
        {
            "id": number,
            "type": "message",
            "date": time.isoformat(),
            "date_unixtime": str(int(time.timestamp())),
            "from": ("Ana", "Jo")[number % 2],
            "from_id": f"user{number % 2 + 1}",
            "text": text,
            "text_entities": [{"type": "plain", "text": text}],
        }
        for number, time, text in _messages(count, longest=20)
    )
    opening = '{"name": "Ana", "type": "personal_chat", "id": 1, "messages": ['
    members = (json.dumps(message, indent=1, ensure_ascii=False) for message in messages)
    return _write(folder / "result.json", opening, members, "]}")


def _chatgpt_node(number: int, time: datetime, text: str) -> dict[str, Any]:
    message = {
        "id": f"{number:036}",
        "author": {"role": ("user", "assistant")[number % 2], "name": None, "metadata": {}},
        "create_time": time.timestamp() + 0.25,
        "update_time": None,
        "content": {"content_type": "text", "parts": [text]},
        "status": "finished_successfully",
        "end_turn": True,
        "weight": 1.0,
        "metadata": {
            "finish_details": {"type": "stop", "stop_tokens": [100260]},
            "citations": [],
            "model_slug": "gpt-4o",
            "request_id": f"{number:020}",
        },
        "recipient": "all",
    }
    parent, child = f"{number - 1:036}", f"{number + 1:036}"
    return {"id": message["id"], "message": message, "parent": parent, "children": [child]}


def _write_chatgpt(folder: Path, count: int) -> Path:
    conversations = (
        {
            "title": "Ferry times",
            "create_time": turns[0][1].timestamp(),
            "mapping": {f"{turn[0]:036}": _chatgpt_node(*turn) for turn in turns},
            "current_node": f"{turns[-1][0]:036}",
            "id": f"conversation-{turns[0][0]}",
        }
        for turns in _conversations(count)
    )
    return _write(folder / "conversations.json", "[", map(json.dumps, conversations), "]")


def _claude_message(number: int, time: datetime, text: str) -> dict[str, Any]:
    stamp = f"{time.isoformat()}.250000Z"
    block = {"start_timestamp": stamp, "stop_timestamp": stamp, "type": "text", "text": text}
    return {
        "uuid": f"{number:036}",
        "text": text,
        "content": [block | {"citations": []}],
        "sender": ("human", "assistant")[number % 2],
        "created_at": stamp,
        "updated_at": stamp,
        "attachments": [],
        "files": [],
    }


def _write_claude(folder: Path, count: int) -> Path:
    conversations = (
        {
            "uuid": f"conversation-{turns[0][0]}",
            "name": "Ferry times",
            "chat_messages": [_claude_message(*turn) for turn in turns],
        }
        for turns in _conversations(count)
    )
    return _write(folder / "conversations.json", "[", map(json.dumps, conversations), "]")


def _bare_json(prefix: str) -> Callable[[Path], object]:
    def parse(path: Path) -> object:
        with path.open("rb") as stream:
            return deque(ijson.items(stream, prefix), maxlen=0)

    return parse


CASES = {
    "whatsapp": Case(_write_whatsapp, 50_000, "re and strptime", _bare_whatsapp),
    "telegram": Case(_write_telegram, 50_000, "ijson.items", _bare_json("messages.item")),
    "chatgpt": Case(_write_chatgpt, 20_000, "ijson.items", _bare_json("item")),
    "claude": Case(_write_claude, 20_000, "ijson.items", _bare_json("item")),
}
