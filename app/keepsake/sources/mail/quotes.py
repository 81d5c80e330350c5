"""Drops the copy of the earlier mail from the end of a reply, where nothing new can be in it."""

import re
from email.message import Message

from keepsake.sources.mail.headers import says_reply
from keepsake.sources.mail.parts import payload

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
# Apple Mail and Yahoo put it inside the quotation.
_QUOTED_ATTRIBUTION = re.compile(
    rf"^> ?(?!>)(?=.*\d:\d\d)(?=.*(?:{_WROTE.pattern})).{{,{_ATTRIBUTION_LENGTH}}}[:：] *$",
    re.MULTILINE,
)
# How mail programs mark the earlier mail in HTML, whatever the language.
_CITATION = re.compile(rb"""(?:type=["']?cite|gmail_quote|yahoo_quoted|protonmail_quote)\b""")
# Outlook quotes with no marks, under a copy of the earlier mail's headers.
_COPIED_HEADERS = re.compile(
    r"\n(?:(?:_{10,80}|-{2,20}[\w '’]{,40}-{2,20})\n\n?)?"
    r"\*?(?:From|Von|De|Da|Van|Från|Fra)\s?:.+\n"
    r"\*?(?:Sent|Date|Gesendet|Datum|Envoyé|Enviad[oa](?: e[lm])?|Inviato|Verzonden|Skickat|Sendt)"
    r"\s?:.+\n(?:.+\n){,10}?"
    r"\*?(?:Subject|Betreff|Objet|Asunto|Assunto|Oggetto|Onderwerp|Ämne|Emne)\s?:"
)
_FORWARD_WORDS = ("forwarded", "weitergeleitet", "transféré", "réexpédié", "reenviado", "inoltrato")
# Some people type their answers into the quotation itself, and say so.
_DOWNWARD_WORDS = ("inline", "in-line", "below", "unten", "dessous", "abajo", "in red")
_POINTS_DOWN = re.compile(rf"\b(?:{'|'.join(_DOWNWARD_WORDS)})\b")


def without_quoted_tail(text: str, message: Message, title: str) -> str:
    quote = f"\n{text}".find("\n>")
    end = quote if quote >= 0 else len(text)
    # Outlook forwards in the same way, so nothing but the subject tells that it is a reply.
    if says_reply(title) and (copied := _COPIED_HEADERS.search(f"\n{text}", 0, end + 1)):
        answer, signature = text[: copied.start()], ""
    elif quote > 0 and (split := _around_quotation(text, quote, message)):
        answer, signature = split
    else:
        return text
    if not answer.strip() or _points_down(answer.lower()) or _mentions_forward(text.lower()):
        return text
    return f"{answer.rstrip()}\n\n{signature}".rstrip()


def _around_quotation(text: str, start: int, message: Message) -> tuple[str, str] | None:
    above = text[:start]
    below = _QUOTED_LINES.sub("", text[start:], count=1)
    if below and (below.partition("\n")[0].rstrip() != "--" or "\n>" in below):
        return None  # More than a signature follows, so there are answers among the quotes.
    last_lines = "\n".join(above.rstrip().rsplit("\n", 2)[-2:])[-_ATTRIBUTION_LENGTH:]
    attribution = _ATTRIBUTION.search(above, len(above.rstrip()) - len(last_lines))
    if not attribution or not _WROTE.search(attribution[0]):
        attribution = _QUOTED_ATTRIBUTION.search(text, start)
    if attribution:
        return text[: attribution.start()], below
    pages = (payload(part) for part in message.walk() if part.get_content_type() == "text/html")
    return (above, below) if any(map(_CITATION.search, pages)) else None


def _points_down(lower_text: str) -> bool:
    is_likely = any(word in lower_text for word in _DOWNWARD_WORDS)
    return is_likely and bool(_POINTS_DOWN.search(lower_text))


def _mentions_forward(lower_text: str) -> bool:
    return any(word in lower_text for word in _FORWARD_WORDS)
