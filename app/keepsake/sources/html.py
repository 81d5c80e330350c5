"""HTML as the plain text that a reader of the page would see."""

import re

_UNSEEN = ["head", "title", "script", "style", "template"]
# Marks that survive the collapsing of white space, from Unicode's noncharacters.
_EDGE, _BREAK, _QUOTE, _UNQUOTE = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
_PARAGRAPH = (_EDGE, _EDGE + _BREAK)
_AROUND = {
    **dict.fromkeys(["div", "table", "dt", "dd", "ul", "ol", "hr", "section"], (_EDGE, _EDGE)),
    **dict.fromkeys(["p", "pre", "h1", "h2", "h3", "h4", "h5", "h6"], _PARAGRAPH),
    **dict.fromkeys(["td", "th"], ("", " ")),
    "tr": ("", _EDGE),
    "br": ("", _BREAK),
    "li": (f"{_EDGE}- ", _EDGE),
    "blockquote": (_QUOTE, _UNQUOTE),
}
_SELECTOR = ",".join(_AROUND)
_MARKED_TEXT = re.compile(f"([^{_EDGE}-{_UNQUOTE}]*)([{_EDGE}-{_UNQUOTE}])[ {_EDGE}]*")
# Newsletters pad their preview line with these.
_PADDING = ("\u034f", "\u00ad", "\u200b", "\ufeff", "\u200c\xa0")
_MAX_QUOTE_MARKS = 10


def html_to_text(html: str) -> str:
    """Blocks become lines, and quotations get "> " as they do in plain mail."""
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(html)
    tree.strip_tags(_UNSEEN)
    for preformatted in tree.css("pre"):
        lines = preformatted.text().replace("\n", _BREAK)
        preformatted.inner_html = ""
        preformatted.insert_child(lines)
    # Yahoo alone quotes with no blockquote.
    for quotation in tree.css("div.yahoo_quoted") if "yahoo_quoted" in html else ():
        quotation.insert_before(_QUOTE)
        quotation.insert_after(_UNQUOTE)
    for node in tree.css(_SELECTOR):
        before, after = _AROUND[node.tag or ""]
        if before:
            node.insert_before(before)
        node.insert_after(after)
    marked = tree.text()
    for padding in _PADDING:
        marked = marked.replace(padding, "")
    return _laid_out(" ".join(marked.split()))


def _laid_out(marked: str) -> str:
    lines = [""]
    depth = 0
    for text, mark in _MARKED_TEXT.findall(marked + _EDGE):
        if text or (mark == _BREAK and lines[-1].strip("> ")):
            lines.append(("> " * min(depth, _MAX_QUOTE_MARKS) + text).rstrip())
        depth += (mark == _QUOTE) - (mark == _UNQUOTE)
    return "\n".join(lines).strip()
