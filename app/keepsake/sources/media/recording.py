"""Videos, voice notes and music, each one memory."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from keepsake.records import Kind, Media, Problem, Record, Stage
from keepsake.sources.file import File, Unreadable, problem
from keepsake.sources.media.assembly import assemble
from keepsake.sources.media.recording_tags import is_music, music_details, recording_details
from keepsake.sources.media.signatures import is_cut_short, is_picture, is_recording

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from PIL.Image import Image

_SUFFIXES = {
    *(".3gp", ".avi", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpg", ".webm", ".wmv"),
    *(".aac", ".amr", ".flac", ".m4a", ".mp3", ".oga", ".ogg", ".opus", ".wav", ".wma"),
}
_CUT_SHORT = "The recording is cut short. The part that is there was imported."
_NO_PICTURE = "The video's picture cannot be decoded. Its sound was imported."


def recognises(file: File) -> bool:
    # One that is damaged from its first byte is to be reported, not passed over.
    return is_recording(file) or (file.suffix in _SUFFIXES and not is_picture(file))


def read(file: File) -> Iterator[Record | Problem]:
    from keepsake.sources.media import frames
    from keepsake.sources.media.container import DAMAGED, main_stream, opened

    if not file.size:
        return
    cut_short = is_cut_short(file)
    with opened(file) as container:
        video, audio = main_stream(container.streams.video), main_stream(container.streams.audio)
        # Ogg keeps its tags with the stream.
        written = (audio.metadata if audio and not video else {}) | container.metadata
        tags = {name.lower(): value.strip() for name, value in written.items()}
        thumbnail = frames.thumbnail(container, video) if video else None
    if not thumbnail and not audio:
        raise Unreadable(DAMAGED)
    if cut_short:
        yield problem(file.path, Unreadable(_CUT_SHORT))
    elif video and not thumbnail:
        yield problem(file.path, Unreadable(_NO_PICTURE))
    if not video and is_music(tags):
        yield from assemble(file, "audio", None, {"tags": partial(music_details, tags)})
        return
    kind: Kind = "video" if video else "audio"
    stages: tuple[Stage, ...] = ("speech",) if audio else ()
    if thumbnail:
        stages += ("captions",)
    media = Media(stages, thumbnail)
    yield from assemble(file, kind, media, {"tags": partial(recording_details, tags)})


def pictures(file: File) -> Iterator[tuple[float, "Image"]]:
    from keepsake.sources.media.container import main_stream, opened
    from keepsake.sources.media.frames import key_frames

    with opened(file) as container:
        if video := main_stream(container.streams.video):
            yield from key_frames(container, video)


def sound(file: File) -> Iterator["NDArray[np.float32]"]:
    from keepsake.sources.media.container import main_stream, opened
    from keepsake.sources.media.samples import chunks

    with opened(file) as container:
        if audio := main_stream(container.streams.audio):
            yield from chunks(container, audio)
