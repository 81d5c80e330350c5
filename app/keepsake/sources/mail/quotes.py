"""Drops the copy of the earlier mail from the end of a reply, where nothing new can be in it."""

import re

_QUOTE = re.compile(r"^>", re.MULTILINE)
_QUOTED_LINES = re.compile(r"(?:>.*+\n?|[ \t]*+\n)*+")
_WROTE = re.compile(
    "wrote|schrieb|écrit|escribió|scritto|escreveu|schreef|skrev|napisał|писал|пишет|写道"
)
# "On 8 May 2023 at 13:56, Ana <ana@example.com> wrote:". A time or an address tells it from a
# sentence of the writer's own.
_ATTRIBUTION = re.compile(
    r"(?:^(?:On|Am|Le|El|Il|Em|Op|Den) .*\d{4}.*\d:\d\d.*\n(?!.*\d:\d\d)"  # Wrapped, if long.
    r"|^(?=.*(?:\d:\d\d|\S@\S)))"
    r".*[:：]\s*\Z",
    re.MULTILINE,
)
_ATTRIBUTION_LENGTH = 300
_FORWARD_WORDS = ("forwarded", "weitergeleitet", "transféré", "réexpédié", "reenviado", "inoltrato")
# Some people type their answers into the quotation itself, and say so.
_POINTS_DOWN = re.compile(r"\b(?:in-?line|below|unten|dessous|abajo|in red)\b", re.IGNORECASE)


def without_quoted_tail(text: str) -> str:
    quote = _QUOTE.search(text)
    if not quote or _mentions_forward(text.lower()):
        return text
    above = text[: quote.start()]
    below = _QUOTED_LINES.sub("", text[quote.start() :], count=1)
    if below and (below.partition("\n")[0].rstrip() != "--" or _QUOTE.search(below)):
        return text  # More than a signature follows, so there are answers among the quotes.
    attribution = _ATTRIBUTION.search(above, max(0, len(above) - _ATTRIBUTION_LENGTH))
    if not attribution or not _WROTE.search(attribution[0]):
        return text
    answer = above[: attribution.start()].rstrip()
    if not answer or _POINTS_DOWN.search(answer):
        return text
    return f"{answer}\n\n{below}".rstrip()


def _mentions_forward(lower_text: str) -> bool:
    return any(word in lower_text for word in _FORWARD_WORDS)
