"""The body of an Evernote note, which is HTML with a few elements of its own, as plain text."""

import re

from keepsake.sources.html import html_to_text
from keepsake.sources.organisers.wording import checkbox

_CIPHERTEXT = re.compile(r"<en-crypt\b[^<>]*+>[^<]*+")
_OLD_CHECKBOX = re.compile(r"<en-todo\b([^<>]*+)>")
# The box goes inside the item's first block, to be on the same line as its words.
_LIST_ITEM = re.compile(r"<li\b([^<>]*+)>\s*+(?:<(?:div|p)\b[^<>]*+>)?")
_LIST_WRAPPER = re.compile(r"<li\b[^<>]*+>(?=\s*+<[ou]l\b)")
# Evernote makes a block of every cell's words, which would put each cell on a line of its own.
_CELL = re.compile(
    r"<t[dh]\b[^<>]*+>\s*+<div\b[^<>]*+>(?:[^<]++|<(?!/?(?:div|t[dh])\b))*+</div>(?=\s*+</t)"
)
_BLOCK = re.compile(r"</?(?:div|br)\b[^<>]*+>")
# Tasks are kept outside the body, which only holds a notice for older versions of Evernote.
_TASK_NOTICE = re.compile(
    r"<div (?>[^<>]*?--en-task-group)[^<>]*+>(?:\s*+<div\b[^<>]*+>[^<]*+</div>)*+"
)
_TICKED = re.compile(r"checked\W+true")
_EMPTY_ELEMENT = re.compile(r"<(?!br\b)([a-z][\w-]*+)[^<>]*(?<=/)>")


def enml_to_text(enml: str) -> str:
    html = _CIPHERTEXT.sub("[Encrypted in Evernote]", enml)
    html = _OLD_CHECKBOX.sub(lambda box: checkbox(bool(_TICKED.search(box[1]))), html)
    html = _CELL.sub(lambda cell: _BLOCK.sub(" ", cell[0]), html)
    html = _TASK_NOTICE.sub("<div>", html)
    html = _LIST_WRAPPER.sub("", html)
    html = _LIST_ITEM.sub(_item, html)
    # HTML knows no <en-media/>, and would put all that follows inside it.
    return html_to_text(_EMPTY_ELEMENT.sub(r"<\1></\1>", html))


def _item(item: re.Match[str]) -> str:
    return f"<li>{checkbox(bool(_TICKED.search(item[1]))) if '--en-checked' in item[1] else ''}"
