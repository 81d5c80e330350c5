"""Google Photos' sidecars: which one goes with a file, and what it says."""

import json
import re
from collections.abc import Collection, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any
from unicodedata import normalize

from keepsake.records import Kind
from keepsake.sources.file import MEGABYTE, File, LeftOut, TooLarge
from keepsake.sources.media.details import Details, position

SIDECAR_KEY = "photoTakenTime"

_MAX_BYTES = MEGABYTE
_SUPPLEMENT = ".supplemental-metadata"
# Takeout cuts a name to this length before it adds a counter and ".json".
_CUT = 46
_COUNTER = re.compile(r"(.+)(\(\d+\))")
_STILL_SUFFIXES = (".HEIC", ".heic", ".JPG", ".jpg", ".JPEG", ".jpeg", ".PNG", ".png")
_EDITED = re.compile(
    r"""(.+)-(?:edited|effects|smile|mix|bearbeitet|bewerkt|modifié|modificato|ha\ editado
    |editad[oa]|editat|edytowane|upraveno|upravené|redigerad|redigeret|redigert|muokattu
    |szerkesztve|düzenlendi|измененный|изменено|編集済み|已修改|已編輯|수정됨)""",
    re.IGNORECASE | re.VERBOSE,
)
_CUT_EDITED = re.compile(r"(.+)-[^\W\d]*")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def sidecar_details(file: File, kind: Kind) -> Details:
    """Raises `LeftOut` for what the person had put in Google Photos' trash."""
    if file.folder is None:
        return Details()
    for name in sidecar_names(file.path.name, file.folder.names(), kind):
        try:
            content = file.folder.read(name, _MAX_BYTES)
        except TooLarge:
            continue
        # Other programs also put `X.json` beside `X.jpg`.
        if SIDECAR_KEY in (text := content.decode(json.detect_encoding(content), "replace")):
            return _details(json.loads(text))
    return Details()


def sidecar_names(name: str, folder: Collection[str], kind: Kind) -> Iterator[str]:
    """Those in the folder that may be this file's, likeliest first.

    Each is looked up rather than searched for, so a folder's size costs nothing.
    """
    for original, counter in _originals(normalize("NFC", name), folder, kind):
        whole = original + _SUPPLEMENT
        for length in (_CUT, *range(len(original), len(whole) + 1)):
            spelling = f"{whole[:length]}{counter}.json"
            if spelling in folder or (spelling := normalize("NFD", spelling)) in folder:
                yield spelling


def _originals(name: str, folder: Collection[str], kind: Kind) -> Iterator[tuple[str, str]]:
    """The names that the item may have had in Google Photos, each with Takeout's counter."""
    stem, dot, extension = name.rpartition(".") if "." in name else (name, "", "")
    suffix = dot + extension
    for base, counter in _counters(stem, suffix, folder):
        # The video of a Live Photo goes by its still's name.
        others = _STILL_SUFFIXES if kind == "video" else ()
        for ending in (suffix, "", *others):
            yield base + ending, counter
        if kind == "video":
            yield f"{base}{suffix}.jpg", counter
        edited = _EDITED.fullmatch(base) or (len(base) >= _CUT and _CUT_EDITED.fullmatch(base))
        if edited:
            # An edited HEIC comes as a JPEG.
            for source, inner_counter in _counters(edited[1], suffix, folder):
                for ending in (suffix, "", *_STILL_SUFFIXES):
                    yield source + ending, counter or inner_counter


def _counters(stem: str, suffix: str, folder: Collection[str]) -> Iterator[tuple[str, str]]:
    """`X(1)` is the second `X`, or else a name of its own."""
    if counted := _COUNTER.fullmatch(stem):
        yield counted[1], counted[2]
        # Cut short, its own name would lead to the first one's sidecar.
        if len(counted[1]) >= _CUT and counted[1] + suffix in folder:
            return
    yield stem, ""


def _details(sidecar: dict[str, Any]) -> Details:
    if sidecar.get("trashed"):
        raise LeftOut("It is in Google Photos' trash.")
    seconds = int((sidecar.get(SIDECAR_KEY) or {}).get("timestamp") or 0)
    return Details(
        # Scans are dated before 1970, which `fromtimestamp` refuses on Windows.
        instant=_EPOCH + timedelta(seconds=seconds) if seconds else None,
        position=_position(sidecar.get("geoData")) or _position(sidecar.get("geoDataExif")),
        captions=(str(sidecar.get("description") or ""),),
        people=tuple(str(person.get("name") or "") for person in sidecar.get("people") or ()),
        keywords=("favourite",) if sidecar.get("favorited") else (),
    )


def _position(data: dict[str, Any] | None) -> tuple[float, float] | None:
    if not data or data.get("latitude") is None or data.get("longitude") is None:
        return None
    return position(float(data["latitude"]), float(data["longitude"]))
