"""Picks the few frames that stand for a video."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray
from PIL import Image

from keepsake.sources.media.container import decoded, start_of
from keepsake.sources.media.pixels import PICTURE_SIDE, THUMBNAIL_SIDE, as_jpeg, fitted

_MOST_FRAMES = 4
_SECONDS_PER_FRAME = 5
# How far to decode towards a moment when the key frame before it is long past.
_MOST_DECODED = 300
_SKETCH_SIZE = (32, 32)
# Levels out of 255, and the share of a sketch's levels that must differ by so much.
_BLACK = 40
_DIFFERENT = 24
_DIFFERENT_SHARE = 0.01


def thumbnail(container: InputContainer, stream: av.VideoStream) -> bytes | None:
    """Of the first frame or, if that is black, of a later one. None if none can be decoded."""
    picture = None
    for frame in chain(islice(decoded(container, stream), 1), _spread(container, stream)):
        picture = _upright(frame, stream, THUMBNAIL_SIDE)
        if _sketch(picture).max() > _BLACK:
            break
    return as_jpeg(picture) if picture else None


def key_frames(
    container: InputContainer, stream: av.VideoStream
) -> Iterator[tuple[float, Image.Image]]:
    """Frames from all through the video with their seconds, without black or repeated ones."""
    seen: list[NDArray[np.int16]] = []
    for frame in _spread(container, stream):
        picture = _upright(frame, stream, PICTURE_SIDE)
        sketch = _sketch(picture)
        if sketch.max() > _BLACK and all(_differ(sketch, other) for other in seen):
            seen.append(sketch)
            yield max((frame.time or 0) - start_of(container), 0), picture


def _spread(container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    """One frame from each of a few equal parts of the video."""
    start = start_of(container)
    duration = _duration(container, stream)
    parts = min(max(math.ceil(duration / _SECONDS_PER_FRAME), 1), _MOST_FRAMES)
    length = duration / parts
    for part in range(parts):
        middle = start + (part + 0.5) * length
        # Where there is no index to seek by, decoding goes on from where it is.
        with suppress(av.FFmpegError):
            container.seek(int(middle * av.time_base))
        frame = None
        for frame in islice(decoded(container, stream), _MOST_DECODED):
            # A key frame costs one decoding, so one that is near enough will do.
            if frame.time is None or frame.time >= middle - frame.key_frame * length / 4:
                break
        if frame:
            yield frame


def _duration(container: InputContainer, stream: av.VideoStream) -> float:
    if container.duration:
        return container.duration / av.time_base
    # Browsers and screen recorders write WebM without one.
    times = (p.pts * p.time_base for p in container.demux(stream) if p.pts and p.time_base)
    return float(max(times, default=0)) - start_of(container)


def _upright(frame: av.VideoFrame, stream: av.VideoStream, side: int) -> Image.Image:
    # Camcorders' pixels are not square.
    shown_width = frame.width * float(stream.sample_aspect_ratio or 1)
    width, height = fitted((shown_width, frame.height), side)
    pixels = frame.reformat(width, height, "rgb24", interpolation="AREA").to_ndarray()
    return Image.fromarray(pixels).rotate(frame.rotation, expand=True)


def _sketch(picture: Image.Image) -> NDArray[np.int16]:
    return np.asarray(picture.resize(_SKETCH_SIZE, Image.Resampling.BOX), np.int16)


def _differ(one: NDArray[np.int16], other: NDArray[np.int16]) -> bool:
    return bool((abs(one - other) > _DIFFERENT).mean() > _DIFFERENT_SHARE)
