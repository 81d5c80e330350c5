"""Writing down what is said in a recording."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from keepsake.jobs import Job
from keepsake.models.catalog import Model
from keepsake.models.voice import (
    FRAME_SECONDS,
    SHORTEST_WORD,
    Samples,
    Stretch,
    VoiceDetector,
    frames_in,
)
from keepsake.models.whisper import Segment, Whisper

_SHORTEST_TO_HALVE = frames_in(3)
# Timestamps are rough, so less speech than this after the last is taken to be written down.
_SKIPPED_SPEECH = frames_in(1)


class Listener:
    def __init__(self, model: Model, folder: Path) -> None:
        self._whisper = Whisper(model, folder)
        self._detector = VoiceDetector()

    def transcribe(self, sound: Iterable[Samples], job: Job | None = None) -> Iterator[Segment]:
        """What is said in consecutive chunks of 16 kHz mono sound, which are read as needed."""
        job = job or Job()
        language = None
        for speech in self._detector.speech(sound, job):
            waiting = [speech]
            while waiting:
                stretch = waiting.pop()
                if len(stretch.spoken) < SHORTEST_WORD:
                    continue
                heard = self._whisper.hear(stretch.frames.ravel(), language, job)
                language = heard.language
                if heard.derailed and len(stretch) >= _SHORTEST_TO_HALVE:
                    # What came after the loop would be lost, and a loop seldom recurs in a half.
                    cut = stretch.best_cut(len(stretch) // 3, len(stretch) * 2 // 3)
                    waiting += [stretch[cut:], stretch[:cut]]
                    continue
                yield from _placed(heard.segments, stretch)
                reached = frames_in(heard.segments[-1].end) if heard.segments else 0
                rest = stretch[reached:]
                if reached and (heard.unfinished or len(rest.spoken) >= _SKIPPED_SPEECH):
                    waiting.append(rest)


def _placed(segments: Iterable[Segment], stretch: Stretch) -> Iterator[Segment]:
    """Timed from the start of the recording, and without those in which nobody speaks."""
    for segment in segments:
        part = stretch[frames_in(segment.start) : frames_in(segment.end)]
        if len(spoken := part.spoken):
            start, end = (part.start + int(frame) for frame in (spoken[0], spoken[-1] + 1))
            yield Segment(
                round(start * FRAME_SECONDS, 2), round(end * FRAME_SECONDS, 2), segment.text
            )
