"""Photos and recordings. A photo's target is twice the baseline's rate; a recording's is half."""

import json
from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path

import av
import numpy as np
from PIL import ExifTags, Image
from pillow_heif import register_heif_opener

from benchmarks.readers.case import Case

_CAMERA = (4032, 3024)
_RESIZE = "Pillow: open and resize"

register_heif_opener()


def _scene(size: tuple[int, int]) -> Image.Image:
    """Shapes with grain, so that a camera-sized JPEG has a camera's few megabytes."""
    random = np.random.default_rng(0)
    shapes = Image.fromarray(random.integers(40, 215, (48, 64, 3), np.uint8)).resize(size)
    grain = random.integers(0, 16, (size[1], size[0], 1), np.uint8)
    return Image.fromarray(np.asarray(shapes) + grain)


def _copies(folder: Path, count: int, suffix: str, content: bytes) -> Path:
    for number in range(count):
        (folder / f"IMG_{number:05}{suffix}").write_bytes(content)
    return folder


def _photos(
    suffix: str, size: tuple[int, int] = _CAMERA, **options: object
) -> Callable[[Path, int], Path]:
    def write(folder: Path, count: int) -> Path:
        exif = Image.Exif()
        exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: "2023:05:08 13:56:40"}
        exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (38.0, 42.0, 0.0), 3: "W", 4: (9.0, 8.0, 0.0)}
        output = BytesIO()
        _scene(size).save(output, Image.registered_extensions()[suffix], exif=exif, **options)
        return _copies(folder, count, suffix, output.getvalue())

    return write


def _takeout(folder: Path, count: int) -> Path:
    sidecar = json.dumps({"description": "Tram", "photoTakenTime": {"timestamp": "1683550600"}})
    _copies(folder, count, ".jpg.supplemental-metadata.json", sidecar.encode())
    return _photos(".jpg", quality=90)(folder, count)


def _open_and_resize(folder: Path) -> None:
    for path in folder.iterdir():
        if path.suffix != ".json":
            with Image.open(path) as image:
                image.resize((320, 240))


def _recordings(folder: Path, count: int, *, filmed: bool) -> Path:
    output = BytesIO()
    with av.open(output, "w", format="mp4") as container:
        audio = container.add_stream("aac", rate=48_000, layout="mono")
        if filmed:
            video = container.add_stream("libx264", rate=30, options={"preset": "ultrafast"})
            assert isinstance(video, av.VideoStream)
            video.width, video.height = 1920, 1080
            scene = _scene((1920, 1080))
            for _ in range(30):
                container.mux(video.encode(av.VideoFrame.from_ndarray(np.asarray(scene))))
            container.mux(video.encode(None))
        noise = np.random.default_rng(0).random((1, 48_000 * (1 if filmed else 30)), np.float32)
        frame = av.AudioFrame.from_ndarray(noise, "fltp", "mono")
        frame.sample_rate = 48_000
        container.mux(audio.encode(frame) + audio.encode(None))
    return _copies(folder, count, ".mp4" if filmed else ".m4a", output.getvalue())


def _first_frames(folder: Path) -> None:
    for path in folder.iterdir():
        with av.open(path) as container:
            if container.streams.video:
                next(container.decode(video=0)).reformat(320, 180, "rgb24")


_HEIC = {"quality": 50, "tile_size": 512, "enc_params": {"preset": "ultrafast"}}

CASES = {
    "jpeg": Case(_photos(".jpg", quality=90), 10, _RESIZE, _open_and_resize),
    "jpeg-takeout": Case(_takeout, 10, _RESIZE, _open_and_resize),
    "heic": Case(
        _photos(".heic", _CAMERA, thumbnails=[320], **_HEIC), 3, _RESIZE, _open_and_resize
    ),
    "heic-no-preview": Case(_photos(".heic", _CAMERA, **_HEIC), 2, _RESIZE, _open_and_resize),
    "png": Case(_photos(".png", (2532, 1170)), 10, _RESIZE, _open_and_resize),
    "video": Case(partial(_recordings, filmed=True), 20, "PyAV: first frame", _first_frames),
    "voice": Case(partial(_recordings, filmed=False), 500, "PyAV: open", _first_frames),
}
