"""An export as JSON Lines, which `sources/exports.py` reads back."""

import base64
import json
from collections.abc import Iterable
from dataclasses import fields
from datetime import datetime
from typing import IO, Any

from keepsake import forms
from keepsake.exported import DERIVABLE, LAYOUT, MARKER, Exported
from keepsake.reports import visible

_BELONGINGS = ("noise", "media", "claims", "verdicts", "turns", "me")


def write(lines: Iterable[Exported], stream: IO[bytes]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=_plain).encode
    for line in lines:
        stream.write(f"{visible.json_text(encode(_as_json(line)))}\n".encode())


def _as_json(line: Exported) -> dict[str, Any]:
    stored, shown = line.memory, forms.completed(line.memory)
    return {
        MARKER: LAYOUT,
        **shown.as_json(),
        "time_origin": stored.time_origin,
        "address": stored.address,
        "recipients": stored.recipients,
        "edited": stored.edited,
        # So that they go on following the text when it is edited.
        "derived": [name for name in DERIVABLE if getattr(stored, name) != getattr(shown, name)],
        "created": line.created.isoformat(),
        **{name: value for name in _BELONGINGS if (value := getattr(line, name))},
    }


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, datetime):
        return value.isoformat()
    return {field.name: getattr(value, field.name) for field in fields(value)}
