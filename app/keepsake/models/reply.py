"""A reply as it is written: whole characters, ended by a stop string or by going in circles."""

import codecs
import re
from collections.abc import Callable, Sequence

# So many characters in a row, all said before, are a loop. Ending the reply is safer than the
# usual repetition penalty, which also garbles the names and numbers that ought to repeat.
_LOOP_LENGTH = 120
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|(?<=[。！？])|\n")


class Reply:
    """Text that may yet turn out to be a stop string or a loop is held back from `on_text`."""

    def __init__(
        self, start: str, stop: Sequence[str], on_text: Callable[[str], None] | None
    ) -> None:
        self.text = start
        self.ended = False
        self._start = len(start)
        self._stop = [text for text in stop if text]
        self._on_text = on_text
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._sent = 0
        self._repeats_from = len(start)

    def add(self, piece: bytes) -> None:
        self.text += self._decoder.decode(piece)
        while (
            self.text.find(self.text[self._repeats_from :]) == self._repeats_from < len(self.text)
        ):
            self._repeats_from += 1
        end = self._stop_position()
        if end is None and len(self.text) - self._repeats_from >= _LOOP_LENGTH:
            sentence_end = _SENTENCE_END.search(self.text, self._repeats_from - 1)
            end = max(sentence_end.start() if sentence_end else self._repeats_from, self._sent)
        if end is None:
            self._send(min(self._repeats_from, self._possible_stop_position()))
        else:
            self.text, self.ended = self.text[:end], True

    def finish(self) -> str:
        self._send(len(self.text))
        return self.text

    def _stop_position(self) -> int | None:
        positions = (self.text.find(stop, self._start) for stop in self._stop)
        return min((position for position in positions if position >= 0), default=None)

    def _possible_stop_position(self) -> int:
        for position in range(max(self._sent, self._start), len(self.text)):
            if any(stop.startswith(self.text[position:]) for stop in self._stop):
                return position
        return len(self.text)

    def _send(self, end: int) -> None:
        if end > self._sent:
            piece, self._sent = self.text[self._sent : end], end
            if self._on_text:
                self._on_text(piece)
