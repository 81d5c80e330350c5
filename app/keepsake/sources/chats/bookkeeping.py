"""The files in a chat export that hold no memories, which are passed over in silence."""

import re
from collections.abc import Iterator

from keepsake.records import Record
from keepsake.sources.file import Companion, File, Folder
from keepsake.sources.json_stream import keys_in_head

# Other programs use these names too, so they count only beside an export's conversations.
_BESIDE_CONVERSATIONS = {
    *("user.json", "user_settings.json", "message_feedback.json", "model_comparisons.json"),
    *("shared_conversations.json", "export_manifest.json", "users.json"),
}
# These may hold something of the person's, which is worth a word if it cannot be read.
_WHEN_EMPTY = {"group_chats.json", "shopping.json", "sora.json", "projects.json", "memories.json"}
_NOTHING = re.compile(rb'(?:[\s\[\]{},]|"\w+":)*')
_CONVERSATIONS = ("conversations.json", "conversations-000.json")
_PREVIEW = "_thumb.jpg"
_ICONS = ("media_call.png", "section_chats.png")


def recognises(file: File) -> bool:
    name = file.path.name
    if name == "users.json" and {"item.uuid", "item.email_address"} <= keys_in_head(file):
        return True
    if name == "user.json" and "chatgpt_plus_user" in keys_in_head(file):
        return True
    if file.folder and _is_telegram_artwork(file, file.folder):
        return True
    is_twin = name == "chat.html" and (b"ChatGPT" in file.head or b"jsonData" in file.head)
    is_empty = name in _WHEN_EMPTY and _NOTHING.fullmatch(file.head)
    if file.folder and (is_twin or is_empty or name in _BESIDE_CONVERSATIONS):
        names = file.folder.names()
        return any(conversations in names for conversations in _CONVERSATIONS)
    return False


def read(file: File) -> Iterator[Record]:
    raise Companion


def _is_telegram_artwork(file: File, folder: Folder) -> bool:
    """The preview of a file that is there itself, or an icon of the HTML export."""
    if file.path.name.endswith(_PREVIEW):
        return file.path.name.removesuffix(_PREVIEW) in folder.names()
    in_images = file.suffix == ".png" and file.path.parent.name == "images"
    return in_images and all(icon in folder.names() for icon in _ICONS)
