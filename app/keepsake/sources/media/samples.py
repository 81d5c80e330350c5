"""Streams a recording's sound as 16 kHz mono, second for second as a player would time it."""

from collections.abc import Iterator

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from keepsake.sources.file import Unreadable
from keepsake.sources.media.container import DAMAGED, MAX_HOURS, TooLong, decoded, start_of

RATE = 16_000

_CHUNK = 10 * RATE
# In seconds. Less is the rounding of timestamps, and more is a clock that was reset.
_SHORTEST_GAP = 0.1
_LONGEST_GAP = 3600


def chunks(container: InputContainer, stream: av.AudioStream) -> Iterator[NDArray[np.float32]]:
    """Where the sound starts late or drops out, silence takes its place."""
    resampler = _resampler()
    layout = None
    start = start_of(container)
    heard = 0.0
    for frame in decoded(container, stream):
        gap = 0 if frame.time is None else frame.time - start - heard
        if abs(gap) > _LONGEST_GAP:
            start, gap = start + gap, 0
        # A resampler serves one kind of frame, and joined recordings can hold several.
        previous, layout = layout, (frame.sample_rate, frame.format.name, frame.layout.name)
        if gap > _SHORTEST_GAP or layout != previous:
            yield from _resampled(resampler, None)
            resampler = _resampler()
        if gap > _SHORTEST_GAP:
            yield from _silence(round(gap * RATE))
            heard += gap
        heard += frame.samples / frame.sample_rate
        if heard > MAX_HOURS * 3600:
            raise TooLong
        frame.pts = None
        yield from _resampled(resampler, frame)
    if layout is None:
        raise Unreadable(DAMAGED)
    yield from _resampled(resampler, None)


def _resampler() -> av.AudioResampler:
    # Without the option, mixing two loud channels into one goes past full scale.
    return av.AudioResampler("flt", "mono", RATE, _CHUNK, {"rematrix_maxval": "1"}, threads=1)


def _resampled(
    resampler: av.AudioResampler, frame: av.AudioFrame | None
) -> Iterator[NDArray[np.float32]]:
    for chunk in resampler.resample(frame):
        yield np.asarray(chunk.to_ndarray()[0], np.float32)


def _silence(samples: int) -> Iterator[NDArray[np.float32]]:
    for done in range(0, samples, _CHUNK):
        yield np.zeros(min(_CHUNK, samples - done), np.float32)
