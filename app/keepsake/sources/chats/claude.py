"""Claude's conversations.json, and the projects and memories that are exported beside it."""

from collections.abc import Callable, Iterator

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

_SPOKEN = {"text", "voice_note"}

_Convert = Callable[[Object], Iterator[Record | Exception]]


def recognises(file: File) -> bool:
    return bool(keys_in_head(file)) and _contents(file) is not None


def read(file: File) -> Iterator[Record | Problem]:
    if contents := _contents(file):
        yield from read_conversations(file, *contents)


def _contents(file: File) -> tuple[str, _Convert] | None:
    shapes: list[tuple[tuple[str, ...], _Convert]] = [
        (("chat_messages", "uuid"), _conversation),
        (
            ("chat_messages", "chat_messages.item.sender", "chat_messages.item.content"),
            _conversation,
        ),
        (("prompt_template", "is_starter_project"), _project),
        (("conversations_memory",), _memories),
    ]
    for keys, convert in shapes:
        if (path := conversations_path(file, *keys)) is not None:
            return path, convert
    return None


def _conversation(fields: Object) -> Iterator[Record | Exception]:
    messages = fields["chat_messages"] or []
    if leaf := fields.get("current_leaf_message_uuid"):
        nodes = {message.get("uuid"): message for message in messages}
        if "parent_message_uuid" in nodes.get(leaf, ()):
            messages = branch(nodes, leaf, "parent_message_uuid")
    return _start(fields).each(messages, _records)


def _start(fields: Object) -> Conversation:
    started = fields.get("created_at")
    return Conversation("Claude", fields.get("uuid") or started, fields.get("name"), started)


def _records(message: Object, conversation: Conversation) -> Iterator[Record]:
    takes_part, author = speaker(message["sender"])
    if not takes_part:
        return
    uuid, written = message.get("uuid"), message.get("created_at")
    uploads = message.get("attachments") or []
    files = [*uploads, *(message.get("files") or ())]
    names = dict.fromkeys(
        file if isinstance(file, str) else file.get("file_name") for file in files
    )
    if (text := "\n".join(filter(None, [_text(message), *names]))).strip():
        yield conversation.record(text, author, uuid, written)
    for number, upload in enumerate(uploads, 1):
        # The person sent it, but anyone may have written it.
        if (text := upload.get("extracted_content") or "").strip():
            source_id, name = uuid and f"{uuid}/{number}", upload.get("file_name")
            yield conversation.record(text, None, source_id, written, "document", name)


def _text(message: Object) -> str:
    """`text` repeats the blocks with the model's thinking mixed in, so it is the second choice."""
    blocks = message.get("content") or []
    if isinstance(blocks, str):
        return blocks
    spoken = [block.get("text") for block in blocks if block.get("type") in _SPOKEN]
    if any(spoken) or len(spoken) < len(blocks):
        return "\n\n".join(filter(None, spoken))
    return str(message.get("text") or "")


def _project(fields: Object) -> Iterator[Record | Exception]:
    if fields.get("is_starter_project"):
        return  # Claude's own guide, which every account has.
    project = _start(fields)
    for key in ("description", "prompt_template"):
        if text := (fields.get(key) or "").strip():
            yield project.note(text, ME, None, f"Claude project: {fields.get('name')}")
    yield from project.each(fields.get("docs") or (), _project_document)


def _project_document(fields: Object, project: Conversation) -> Iterator[Record]:
    if (text := fields.get("content") or "").strip():
        uuid, written, name = map(fields.get, ("uuid", "created_at", "filename"))
        yield project.record(text, None, uuid, written, "document", name)


def _memories(fields: Object) -> Iterator[Record | Exception]:
    account = _start(fields)
    for text in (fields["conversations_memory"], *(fields.get("project_memories") or {}).values()):
        if text and text.strip():
            yield account.note(text, ASSISTANT, None, "Claude saved memory")
