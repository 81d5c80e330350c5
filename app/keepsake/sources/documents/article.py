"""Takes a site's menus, sidebars and footers from around an article.

A menu that stays is a little noise, but a booking number that goes is lost. So only what the page
itself marks as its surroundings is taken, and a page that is little else is left whole.
"""

from collections.abc import Iterator
from itertools import accumulate, islice
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser as Page
    from selectolax.lexbor import LexborNode as Node

_NOT_TEXT = ["script", "style", "template", "svg", "iframe", "img", "source", "link"]
_MAIN = "main, [role=main], article, [itemprop=articleBody]"
_MENUS = "nav, [role=navigation], [role=search], [role=menu], [role=menubar]"
_MARGINS = "header, footer, aside, [role=banner], [role=contentinfo], [role=complementary]"
# Older sites say what a block is only in its class or id.
_NAMES = (
    *("nav", "menu", "sidebar", "header", "footer", "masthead", "breadcrumb", "toolbar"),
    *("share", "social", "related", "promo", "cookie"),
)
_NAMED = ", ".join(f"[{attribute}*={name} i]" for name in _NAMES for attribute in ("class", "id"))
_NAMED_BLOCKS = f"header, footer, aside, :is(div, ul, section):is({_NAMED})"
# Blocks inside each other have their text measured again and again.
_MAX_BLOCKS_JUDGED = 300
_MIN_LINKED_SHARE = 0.6
# With less text than this, a page is all content.
_MIN_ARTICLE_CHARACTERS = 150


def without_surroundings(page: "Page") -> "Page":
    """The page that is given is changed."""
    from selectolax.lexbor import LexborHTMLParser

    page.strip_tags(_NOT_TEXT)
    if (body := page.body) is None:
        return page
    whole = body.html or ""
    for find in (_menus, _margins, _furniture):
        # Innermost first, so that no node is touched after its parent has gone.
        for node in reversed(list(find(body))):
            node.decompose()
    return page if _length(body) >= _MIN_ARTICLE_CHARACTERS else LexborHTMLParser(whole)


def _menus(body: "Node") -> Iterator["Node"]:
    # A menu that was never closed holds the rest of the page.
    return (node for node in body.css(_MENUS) if not node.css_first(f"{_MAIN}, p + p"))


def _margins(body: "Node") -> Iterator["Node"]:
    """Only beside an article: on a receipt, the header has the order's number."""
    prose = accumulate(map(_length, body.css(f":is({_MAIN}) p")))
    if any(length >= _MIN_ARTICLE_CHARACTERS for length in prose):
        outside = body.css(f":is({_MARGINS}):not(:is({_MAIN}) *)")
        yield from (node for node in outside if not node.css_first(_MAIN))


def _furniture(body: "Node") -> Iterator["Node"]:
    """Blocks that are named like a menu, and are mostly links."""
    for node in islice(body.css(_NAMED_BLOCKS), _MAX_BLOCKS_JUDGED):
        linked = sum(map(_length, node.css("a[href]")))
        if linked > _MIN_LINKED_SHARE * _length(node) and not node.css_first(_MAIN):
            yield node


def _length(node: "Node") -> int:
    return len(node.text(strip=True))
