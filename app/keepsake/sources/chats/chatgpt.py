"""ChatGPT's conversations.json, whole or split into conversations-000.json and so on."""

import re
from collections.abc import Iterator

from keepsake.records import ASSISTANT, ME, Problem, Record
from keepsake.sources.chats.conversations import (
    Conversation,
    branch,
    conversations_path,
    read_conversations,
    speaker,
)
from keepsake.sources.file import File
from keepsake.sources.json_stream import Object, keys_in_head

_FILE_NAME = re.compile(r"conversations(?:-\d+)?\.json")
# Reasoning, and what tools were given or found.
_WORKINGS = {
    *("thoughts", "reasoning_recap", "execution_output", "system_error"),
    *("tether_quote", "tether_browsing_display", "sonic_webpage", "app_pairing_content"),
}
_MEMORY = "ChatGPT saved memory"
_INSTRUCTIONS = "ChatGPT custom instructions"
_NUMBERED_MEMORY = re.compile(r"^\d+\. (?:\[(\d{4}-\d\d-\d\d)\]\. )?", re.MULTILINE)
_FENCED = re.compile(r"```(.*)```", re.DOTALL)
# The page shows a name in place of: entity, ["city", "Lisbon", …].
_ENTITY = re.compile(r'\ue200entity\ue202\["[^"]*", ?"([^"]*)"[^\ue200\ue201]*\ue201')
_MARKS = "†\ue200\ue203"
_CITATION = re.compile(r" ?(?:【[^【】†]*†[^【】]*】|\ue200[^\ue200\ue201]*\ue201)|[\ue203-\ue206]")


def recognises(file: File) -> bool:
    if keys_in_head(file):
        return _path(file) is not None
    # An export that is empty, or damaged from the start, has only its name to go by.
    return bool(_FILE_NAME.fullmatch(file.path.name))


def read(file: File) -> Iterator[Record | Problem]:
    path = _path(file)
    return read_conversations(file, "item" if path is None else path, _conversation)


def _path(file: File) -> str | None:
    paths = (conversations_path(file, "mapping", key) for key in ("create_time", "current_node"))
    return next((path for path in paths if path is not None), None)


def _conversation(fields: Object) -> Iterator[Record | Exception]:
    nodes = fields["mapping"] or {}
    leaf = fields.get("current_node", "")
    if leaf not in nodes:
        leaf = _latest_leaf(nodes)
    started = fields.get("create_time")
    key = fields.get("conversation_id") or fields.get("id") or started or leaf
    messages = (node["message"] for node in branch(nodes, leaf, "parent") if node.get("message"))
    return Conversation("ChatGPT", key, fields.get("title"), started).each(messages, _records)


def _latest_leaf(nodes: dict[str, Object]) -> str:
    parents = {node.get("parent") for node in nodes.values()}
    return max(
        (key for key in reversed(nodes) if key not in parents),
        key=lambda key: (nodes[key].get("message") or {}).get("create_time") or 0,
        default="",
    )


def _records(message: Object, conversation: Conversation) -> Iterator[Record]:
    content, metadata = message.get("content") or {}, message.get("metadata") or {}
    sort, written = content.get("content_type"), message.get("create_time")
    takes_part, author = speaker(message["author"]["role"])
    recipient = message.get("recipient") or "all"
    if sort == "user_editable_context" or metadata.get("is_user_system_message"):
        for text in filter(None, _instructions(content, metadata)):
            yield conversation.note(text, ME, written, _INSTRUCTIONS)
    elif sort == "model_editable_context":
        _, *pieces = _NUMBERED_MEMORY.split(content.get("model_set_context") or "")
        for day, text in zip(pieces[::2], pieces[1::2], strict=True):
            yield conversation.note(text.strip(), ASSISTANT, day or written, _MEMORY)
    elif author == ASSISTANT and recipient == "bio":
        if text := _text(content).strip():
            yield conversation.note(text, ASSISTANT, written, _MEMORY)
    elif takes_part and recipient == "all" and sort not in _WORKINGS:
        if metadata.get("is_visually_hidden_from_conversation"):
            return
        text = _text(content)
        if author == ASSISTANT and any(mark in text for mark in _MARKS):
            text = _CITATION.sub("", _ENTITY.sub(r"\1", text))
        if uploads := metadata.get("attachments"):
            text = "\n".join(filter(None, [text, *(upload.get("name") for upload in uploads)]))
        if text.strip():
            yield conversation.record(text, author, message.get("id"), written)


def _text(content: Object) -> str:
    """A part is a string, a picture, or in a voice chat a transcription."""
    parts = content.get("parts") or [content.get("text")]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return "\n".join(filter(None, texts))


def _instructions(content: Object, metadata: Object) -> Iterator[str]:
    if as_typed := metadata.get("user_context_message_data"):
        yield from (text.strip() for text in as_typed.values() if isinstance(text, str))
        return
    # Here they are wrapped in ChatGPT's own directions to the model.
    for text in (content.get("user_profile"), content.get("user_instructions"), _text(content)):
        fenced = _FENCED.search(text or "")
        yield (fenced[1] if fenced else text or "").strip()
