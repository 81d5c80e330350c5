"""XMP, in which photo libraries keep captions, keywords and faces, in a file or beside it."""

import math
import re
from collections import defaultdict

from keepsake.sources.file import MEGABYTE, File
from keepsake.sources.media.boilerplate import own_words
from keepsake.sources.media.details import Details, degrees, position, tag_time

_MAX_BYTES = 16 * MEGABYTE
_DC = "{http://purl.org/dc/elements/1.1/}"
_EXIF = "{http://ns.adobe.com/exif/1.0/}"
_ITEM = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}li"
_TAKEN = (f"{_EXIF}DateTimeOriginal", "{http://ns.adobe.com/photoshop/1.0/}DateCreated")
_SAVED = "{http://ns.adobe.com/xap/1.0/}CreateDate"
_PEOPLE = (
    "{http://iptc.org/std/Iptc4xmpExt/2008-02-29/}PersonInImage",
    "{http://www.metadataworkinggroup.com/schemas/regions/}Name",
    "{http://ns.microsoft.com/photo/1.2/t/Region#}PersonDisplayName",
)
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


def sidecar_details(file: File) -> Details:
    if file.folder is None:
        return Details()
    names = file.folder.names()
    for base in (file.path.name, file.path.stem):
        for name in (f"{base}.xmp", f"{base}.XMP"):
            if name in names:
                return details(file.folder.read(name, _MAX_BYTES))
    return Details()


def details(packet: bytes) -> Details:
    # Writers pad the packet, so that it can be edited in place.
    if not (packet := packet.strip(b"\0 \t\r\n")):
        return Details()
    values = _properties(packet)
    return Details(
        taken=tag_time(*(value for name in _TAKEN for value in values[name])),
        saved=tag_time(*values[_SAVED]),
        position=position(_coordinate(values, "Latitude"), _coordinate(values, "Longitude")),
        captions=own_words(*values[f"{_DC}title"], *values[f"{_DC}description"]),
        people=tuple(value for name in _PEOPLE for value in values[name]),
        keywords=tuple(values[f"{_DC}subject"]),
    )


def _properties(packet: bytes) -> dict[str, list[str]]:
    """A property may be written as an attribute, an element or a list of elements."""
    from xml.etree.ElementTree import fromstring

    values: dict[str, list[str]] = defaultdict(list)
    for element in fromstring(packet).iter():
        items = [item for group in element for item in group if item.tag == _ITEM] or [element]
        values[element.tag] += filter(None, ((item.text or "").strip() for item in items))
        for name, value in element.items():
            values[name].append(value)
    return values


def _coordinate(values: dict[str, list[str]], axis: str) -> float:
    """Written "48,51.5N", or by Apple as a number with the hemisphere apart."""
    spelling = "".join(values[f"{_EXIF}GPS{axis}"][:1] + values[f"{_EXIF}GPS{axis}Ref"][:1])
    parts = [float(number) for number in _NUMBER.findall(spelling)]
    return degrees(parts, spelling.endswith(("S", "W"))) if parts else math.nan
