"""HTML as the plain text that a reader of the page would see."""

import re
from collections import Counter
from typing import TYPE_CHECKING

from keepsake.sources.file import Unreadable

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser as Page

MAX_DEPTH = 5000

_CONTAINER_TAG = re.compile(
    rb"<(/?)(div|span|section|article|main|header|footer|aside|nav|[uod]l|table|blockquote|pre"
    rb"|address|center|details|dialog|dir|fieldset|figcaption|figure|hgroup|listing|menu|search"
    rb"|summary)[\s>/]",
    re.IGNORECASE,
)
_UNSEEN = ["head", "title", "script", "style", "template"]
# Marks that survive the collapsing of white space, from Unicode's noncharacters.
_EDGE, _BREAK, _QUOTE, _UNQUOTE = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
_PARAGRAPH = (_EDGE, _EDGE + _BREAK)
_BLOCKS = (
    *("div", "table", "dt", "dd", "ul", "ol", "hr", "section", "article", "main", "header"),
    *("footer", "aside", "nav", "address", "caption", "figure", "figcaption", "details"),
    *("summary", "form", "fieldset", "legend", "center", "option", "button"),
)
_AROUND = {
    **dict.fromkeys(_BLOCKS, (_EDGE, _EDGE)),
    **dict.fromkeys(["p", "pre", "h1", "h2", "h3", "h4", "h5", "h6"], _PARAGRAPH),
    **dict.fromkeys(["td", "th"], ("", " ")),
    "tr": ("", _EDGE),
    "br": ("", _BREAK),
    "li": (f"{_EDGE}- ", _EDGE),
    "blockquote": (_QUOTE, _UNQUOTE),
}
_MARK = re.compile(f"([{_EDGE}-{_UNQUOTE}])[ {_EDGE}]*")
# Newsletters pad their preview line with these.
_PADDING = ("\u034f", "\u00ad", "\u200b", "\ufeff", "\u200c\xa0")
_MAX_QUOTE_MARKS = 10


def html_to_text(html: str) -> str:
    """Blocks become lines, and quotations get "> " as they do in plain mail."""
    from selectolax.lexbor import LexborHTMLParser

    check_depth(html.encode(errors="replace"))
    page = LexborHTMLParser(html)
    # Yahoo alone quotes with no blockquote.
    for quotation in page.css("div.yahoo_quoted") if "yahoo_quoted" in html else ():
        quotation.insert_before(_QUOTE)
        quotation.insert_after(_UNQUOTE)
    return page_to_text(page)


def check_depth(html: bytes) -> None:
    """Parsing takes time with the square of the depth, so that is judged beforehand."""
    if html.count(b"<") <= MAX_DEPTH:
        return
    depth, unclosed = 0, Counter[bytes]()
    for closes, name in _CONTAINER_TAG.findall(html):
        # An end tag closes nothing unless its own kind is open.
        step = -min(unclosed[name.lower()], 1) if closes else 1
        unclosed[name.lower()] += step
        if (depth := depth + step) > MAX_DEPTH:
            raise Unreadable(f"Its HTML is nested deeper than the limit of {MAX_DEPTH:,} levels.")


def page_to_text(page: "Page") -> str:
    """The same for HTML that is already parsed. The page is changed."""
    page.strip_tags(_UNSEEN)
    for preformatted in page.tags("pre"):
        lines = preformatted.text().replace("\n", _BREAK)
        preformatted.inner_html = ""
        preformatted.insert_child(lines)
    for node in list(page.root.traverse()) if page.root else ():
        if marks := _AROUND.get(node.tag or ""):
            if marks[0]:
                node.insert_before(marks[0])
            node.insert_after(marks[1])
    marked = page.text()
    for padding in _PADDING:
        marked = marked.replace(padding, "")
    return _laid_out(" ".join(marked.split()))


def _laid_out(marked: str) -> str:
    lines = [""]
    depth, quoting = 0, ""
    pieces = _MARK.split(marked + _EDGE)
    for text, mark in zip(pieces[::2], pieces[1::2], strict=False):
        if text or (mark == _BREAK and lines[-1].strip("> ")):
            lines.append((quoting + text).rstrip())
        if mark in (_QUOTE, _UNQUOTE):
            depth += 1 if mark == _QUOTE else -1
            quoting = "> " * min(depth, _MAX_QUOTE_MARKS)
    return "\n".join(lines).strip()
