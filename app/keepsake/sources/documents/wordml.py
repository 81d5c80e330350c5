"""The text in one XML part of a Word file, as it reads with tracked changes accepted."""

import re
from functools import lru_cache

from lxml import etree
from lxml.etree import _Element as Element

# Names are matched in any namespace, since Strict OOXML has its own.
# Besides deleted text: earlier formatting, tab stops and the readings printed above Japanese.
_UNSEEN = [f"{{*}}{name}" for name in ("del", "moveFrom", "pPrChange", "tabs", "rt")]
_MARKS = {
    "tab": "\t",
    "ptab": "\t",
    "br": "\n",
    "cr": "\n",
    "noBreakHyphen": "-",
    "numPr": "- ",
    "footnoteReference": "[{id}]",
    "endnoteReference": "[e{id}]",
}
# These start a line, which their first paragraph continues.
_OPENINGS = {
    "tr": "\n",
    "footnote": "\n[{id}]",
    "endnote": "\n[e{id}]",
    "comment": "\nComment by {author}: ",
}
_WANTED = [f"{{*}}{name}" for name in ("t", "p", "tc", *_MARKS, *_OPENINGS)]
_BLANK_LINES = re.compile(r"\n\s*\n")


def text_of(root: Element) -> str:
    _simplify(root)
    pieces: list[str] = []
    previous = ""
    for element in root.iter(_WANTED):
        name = _local(element.tag)
        if name == "t":
            pieces.append(element.text or "")
        elif name == "p":
            if previous != "tc" and previous not in _OPENINGS:
                pieces.append("\n")
        elif name == "tc":
            pieces.append("" if previous == "tr" else " | ")
        else:
            pieces.append(_filled(_MARKS.get(name) or _OPENINGS[name], element))
        previous = name
    return _BLANK_LINES.sub("\n\n", "".join(pieces)).strip()


def _simplify(root: Element) -> None:
    etree.strip_elements(root, *_UNSEEN)
    # Only the lines that set notes apart from the page have a type.
    for note in root.findall("{*}footnote") + root.findall("{*}endnote"):
        if _attributes(note).get("type", "normal") != "normal":
            root.remove(note)
    # Text boxes and emoji are written twice, once for older programs.
    for versions in list(root.iter("{*}AlternateContent")):
        versions[:] = [version for version in versions if version.find(".//{*}t") is not None][:1]
    # A box is anchored anywhere in a paragraph, even in the middle of a word.
    for box in reversed(list(root.iter("{*}txbxContent"))):
        if (paragraph := next(box.iterancestors("{*}p"), None)) is not None:
            paragraph.addnext(box)


def _filled(template: str, element: Element) -> str:
    if "{" not in template:
        return template
    return template.format_map({"id": "", "author": "someone"} | _attributes(element))


def _attributes(element: Element) -> dict[str, str]:
    return {_local(name): value for name, value in element.items() if value}


@lru_cache
def _local(name: str) -> str:
    return name.rpartition("}")[2]
