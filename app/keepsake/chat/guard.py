"""Passing a reply on word by word, so that what the model makes up is never shown."""

import re
from collections.abc import Callable

from keepsake.chat.evidence import MARK
from keepsake.chat.grounding import Known

# What may be only part of a word or number. Scripts without spaces are not held back.
_UNFINISHED = re.compile(r"\s*[!-\u024f]*$")
_PATIENCE = 4


class Invented(Exception):
    """Ends the writing."""


class Guard:
    def __init__(self, known: Known, on_text: Callable[[str], None]) -> None:
        self._known = known
        self._on_text = on_text
        self._written = ""
        self._passed = ""

    @property
    def text(self) -> str:
        return self._written.replace(MARK, "").strip()

    def add(self, piece: str) -> None:
        self._written += piece
        written = self._written.replace(MARK, "").lstrip()
        finished = _UNFINISHED.sub("", written, count=1)
        if len(finished) <= len(self._passed):
            return
        if invented := self._known.inventions(finished):
            # It may yet turn out to be no name, or to be part of a date.
            if len(finished[invented[0] :].split()) > _PATIENCE:
                raise Invented
            return
        self._pass_on(finished)

    def finish(self, text: str) -> None:
        """Passes on the rest of the final text, unless it takes back what has been shown."""
        if text.startswith(self._passed):
            self._pass_on(text)

    def _pass_on(self, text: str) -> None:
        piece, self._passed = text[len(self._passed) :], text
        if piece:
            self._on_text(piece)
