"""Finding the stretches of a recording in which somebody speaks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from keepsake.jobs import Job

Samples = NDArray[np.float32]

SAMPLE_RATE = 16_000
# The detector judges frames of this many samples, each with the end of the one before.
FRAME, _CONTEXT = 512, 64
FRAME_SECONDS = FRAME / SAMPLE_RATE


def frames_in(seconds: float) -> int:
    return int(seconds / FRAME_SECONDS)


_BLOCK, _LEAD_IN = frames_in(5), frames_in(2)
# Whisper hears 30 seconds at a time.
_LONGEST = frames_in(30)
_MARGIN = frames_in(0.4)
_PAUSE, _LONG_PAUSE = frames_in(1.5), frames_in(5)
SHORTEST_WORD = frames_in(0.25)


@dataclass(frozen=True, slots=True)
class Stretch:
    """Consecutive frames of a recording, from frame number `start`. Slice it by frames."""

    start: int
    frames: Samples
    # For each frame, the chance that it is speech.
    chances: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, part: slice) -> "Stretch":
        offset = part.indices(len(self))[0]
        return Stretch(self.start + offset, self.frames[part], self.chances[part])

    def __add__(self, later: "Stretch") -> "Stretch":
        frames = np.concatenate([self.frames, later.frames])
        return Stretch(self.start, frames, np.concatenate([self.chances, later.chances]))

    @property
    def spoken(self) -> NDArray[np.intp]:
        """Which frames are speech."""
        return np.flatnonzero(self.chances >= 0.5)

    def best_cut(self, earliest: int, latest: int) -> int:
        """The middle of the clearest pause, or with no pause the quietest moment."""
        part = self[earliest:latest]
        loudness = part.frames.std(axis=1)
        speech = part.chances + loudness / (loudness.mean() + 1e-9)
        # Weighted to its centre, so that the cut keeps clear of the words on either side.
        span = np.hanning(frames_in(0.5))
        return earliest + len(span) // 2 + int(np.convolve(speech, span, "valid").argmin())


class VoiceDetector:
    """Silero VAD. It holds no state of a recording, so threads may share it."""

    def __init__(self) -> None:
        from importlib.metadata import distribution

        import onnxruntime

        # Importing silero_vad would hold torch to one thread, for the whole process.
        path = distribution("silero-vad").locate_file(
            "silero_vad/data/silero_vad_16k_sequence.onnx"
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(str(path), options, ["CPUExecutionProvider"])

    def speech(self, sound: Iterable[Samples], job: Job) -> Iterator[Stretch]:
        return spoken_stretches(self._judge(sound, job))

    def _judge(self, sound: Iterable[Samples], job: Job) -> Iterator[Stretch]:
        # Carried through a recording, its state drifts until it misses some voices. Started cold,
        # it takes music for speech. So each block starts afresh, a little before its beginning.
        blank = np.zeros((1, 1, 128), np.float32)
        lead_in, start = np.zeros((1, FRAME), np.float32), 0
        for frames in _blocks(sound, job):
            heard = np.concatenate([lead_in, frames])
            rows = np.hstack([heard[:-1, -_CONTEXT:], heard[1:]])
            [chances] = self._session.run(["speech_probs"], {"input": rows, "h": blank, "c": blank})
            yield Stretch(start, frames, chances.ravel()[-len(frames) :])
            lead_in, start = frames[-_LEAD_IN:], start + len(frames)


def spoken_stretches(blocks: Iterable[Stretch]) -> Iterator[Stretch]:
    """The speech in consecutive blocks, as stretches that fit Whisper and end in pauses."""
    held = None
    for block in blocks:
        held = _from_first_word(block if held is None else held + block)
        while len(held) > _LONGEST:
            stretch, held = _split(held)
            if len(stretch.spoken) >= SHORTEST_WORD:
                yield stretch
    while held and len(held.spoken):
        stretch, held = _split(held)
        if len(stretch.spoken) >= SHORTEST_WORD:
            yield stretch


def _split(held: Stretch) -> tuple[Stretch, Stretch]:
    spoken = held[:_LONGEST].spoken
    before_pauses = spoken[:-1][np.diff(spoken) > _LONG_PAUSE]
    end = min(int(min(before_pauses, default=spoken[-1])) + 1 + _MARGIN, len(held))
    # So near the limit, what looks like the end of the speech may be a dip within a word.
    if len(held) > _LONGEST and end > _LONGEST - _PAUSE:
        end = held.best_cut(_LONGEST * 2 // 3, _LONGEST)
    return held[:end], _from_first_word(held[end:])


def _from_first_word(stretch: Stretch) -> Stretch:
    first = int(min(stretch.spoken, default=len(stretch)))
    return stretch[max(first - _MARGIN, 0) :]


def _blocks(sound: Iterable[Samples], job: Job) -> Iterator[Samples]:
    """Chunks of any size as blocks of whole frames, the last filled up with silence."""
    block, filled = np.zeros(_BLOCK * FRAME, np.float32), 0
    for chunk in sound:
        while len(chunk):
            job.raise_if_cancelled()
            taken, chunk = np.split(chunk, [len(block) - filled])
            # One sample that is not a number would spoil all that is heard with it.
            block[filled : filled + len(taken)] = np.nan_to_num(taken, posinf=0, neginf=0)
            filled += len(taken)
            if filled == len(block):
                yield block.reshape(-1, FRAME)
                block, filled = np.zeros_like(block), 0
    if filled:
        yield block.reshape(-1, FRAME)[: -(-filled // FRAME)]
