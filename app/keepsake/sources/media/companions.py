"""The files that cameras and photo libraries put beside photos and videos."""

import json
from collections.abc import Iterator
from typing import Any

from keepsake.records import Record
from keepsake.sources.file import Companion, File
from keepsake.sources.media.takeout import SIDECAR_KEY

# Apple's edit lists, XMP sidecars, and action cameras' thumbnails and previews.
_SUFFIXES = {".aae", ".xmp", ".thm", ".lrv"}
_BOOKKEEPING = {"print-subscriptions", "shared_album_comments", "user-generated-memory-titles"}
_ALBUM_KEYS = {
    *("title", "description", "access", "date", "location", "geoData"),
    *("enrichments", "sharedAlbumComments"),
}
_ALBUM_NAMES = ("meta", "méta", "me\u0301ta", "метада", "メタ", "元数据")


def recognises(file: File) -> bool:
    if file.suffix != ".json":
        return file.suffix in _SUFFIXES
    if file.path.stem in _BOOKKEEPING:
        return True
    try:
        content = json.loads(file.head)
    except (ValueError, RecursionError):
        return False
    return isinstance(content, dict) and (SIDECAR_KEY in content or _is_album(content, file))


def read(file: File) -> Iterator[Record]:
    raise Companion


def _is_album(content: dict[str, Any], file: File) -> bool:
    if "title" not in content or not content.keys() <= _ALBUM_KEYS:
        return content.keys() == {"albumData"}
    # Recent exports hold little but the title, so the file's translated name has to tell.
    return isinstance(content.get("date"), dict) or file.path.stem.lower().startswith(_ALBUM_NAMES)
