"""Opens a recording with FFmpeg, which is allowed to read that one file and nothing else."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from keepsake.sources.file import File, Unreadable

MAX_HOURS = 48
MAX_FRAME_PIXELS = 150_000_000
DAMAGED = "The recording is damaged, cut short or in a format that Keepsake cannot play."

# Playlists (hls, dash, concat) and the like name other files and URLs, so they are not among these.
_FORMATS = "mov,matroska,avi,asf,flv,mpeg,mpegts,ogg,wav,aiff,caf,flac,mp3,aac,amr"
_CONFINED = {"format_whitelist": _FORMATS, "protocol_whitelist": "none"}

_S = TypeVar("_S", bound=Stream)


class TooLong(Unreadable):
    def __init__(self) -> None:
        super().__init__(f"The recording is longer than the limit of {MAX_HOURS} hours.")


@contextmanager
def opened(file: File) -> Iterator[InputContainer]:
    file.stream.seek(0)
    try:
        with av.open(
            file.stream,
            "r",
            container_options=_CONFINED,
            # Opening decodes a frame or two.
            options={"max_pixels": str(MAX_FRAME_PIXELS)},
            metadata_errors="replace",
        ) as container:
            _check_limits(container)
            yield container
    except av.FFmpegError as error:
        raise Unreadable(DAMAGED) from error
    except OSError as error:
        # Damage can make FFmpeg seek to before the file's beginning.
        if error.errno != errno.EINVAL:
            raise
        raise Unreadable(DAMAGED) from error


def main_stream(streams: tuple[_S, ...]) -> _S | None:
    """Cover art counts as a video stream, and phones add streams that nothing can decode."""
    usable = [
        s for s in streams if s.codec_context and not s.disposition & Disposition.attached_pic
    ]
    return max(usable, key=lambda s: bool(s.disposition & Disposition.default), default=None)


def decoded(container: InputContainer, stream: Stream) -> Iterator[Any]:
    """The frames from here on. As in a player, a bad packet is a gap and not the end."""
    with suppress(av.InvalidDataError):
        for packet in container.demux(stream):
            with suppress(av.FFmpegError):
                yield from packet.decode()


def start_of(container: InputContainer) -> float:
    """The timestamp that a player shows as 0:00."""
    return (container.start_time or 0) / av.time_base


def _check_limits(container: InputContainer) -> None:
    if (container.duration or 0) / av.time_base > MAX_HOURS * 3600:
        raise TooLong
    video = main_stream(container.streams.video)
    if video and video.width * video.height > MAX_FRAME_PIXELS:
        limit = MAX_FRAME_PIXELS // 1_000_000
        raise Unreadable(f"The video's frames are larger than the limit of {limit} megapixels.")
