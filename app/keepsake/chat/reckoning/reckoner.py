import re
from collections.abc import Sequence

from keepsake.chat.reckoning import choosing, events, tellings
from keepsake.chat.request import Library, Request
from keepsake.days import describe_day
from keepsake.models import Models
from keepsake.recall import periods
from keepsake.records import Answer, Explanation, Hit

_WHEN = re.compile(
    r"(?:when|(?:on |in )?(?:what|which) (?:date|day|month|year)) "
    r"(?P<verb>did|was|were|is|are|will|does|do) (?P<event>[^?]+)\??",
    re.IGNORECASE,
)


class Reckoner:
    def __init__(self, library: Library, models: Models) -> None:
        self._library = library
        self._models = models

    def reply(self, request: Request, hits: Sequence[Hit]) -> Answer | None:
        asked = _WHEN.fullmatch(request.message.strip())
        if not asked:
            return None
        past = asked["verb"] in ("did", "was", "were")
        event = events.event(asked["event"], "past" if past else "present", request.today)
        dated = choosing.settled(event, tellings.tellings(event, hits, self._library.is_mine))
        if not dated:
            return None
        when = periods.describe(dated.dating.period)
        written = dated.telling.written
        source = f"on {describe_day(written)} a memory" if written else "a memory"
        text = when if request.short else f"{when}: {source} says “{dated.telling.quote}”"
        why = Explanation("The date was worked out from a memory's words and its own day.")
        return Answer(request.message, text, citations=dated.citations, why=why)

    def narrowed(self, request: Request, hits: Sequence[Hit]) -> list[Hit] | None:
        return None
