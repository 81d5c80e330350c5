"""Photos, screenshots and scans, each one memory."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from keepsake.records import Media, Problem, Record
from keepsake.sources.file import MEGABYTE, File, TooLarge, Unreadable
from keepsake.sources.media import xmp
from keepsake.sources.media.assembly import assemble
from keepsake.sources.media.exif import exif_details, iptc_details
from keepsake.sources.media.signatures import is_cut_short, is_picture, is_recording

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageFile import ImageFile

MAX_PIXELS = 300_000_000
MAX_BYTES = 1024 * MEGABYTE
MAX_PAGES = 1000

# Pillow knows many more, some of which start other programs.
_FORMATS = ("JPEG", "PNG", "HEIF", "WEBP", "AVIF", "GIF", "TIFF", "BMP")
_SUFFIXES = {".jpg", ".jpeg", ".png", ".heic", ".heif", ".webp", ".avif", ".gif", ".tif", ".tiff"}
# Cameras' raw files begin like a TIFF, but hold no finished picture.
_RAW_SUFFIXES = {".3fr", ".arw", ".cr2", ".dng", ".erf", ".nef", ".nrw", ".pef", ".sr2", ".srw"}
_DAMAGED = "The picture is damaged or cut short."


def recognises(file: File) -> bool:
    if is_picture(file):
        return file.suffix not in _RAW_SUFFIXES or file.head.startswith(b"\xff\xd8")
    # One that is damaged from its first byte is to be reported, not passed over.
    return file.suffix in _SUFFIXES and not is_recording(file)


def read(file: File) -> Iterator[Record | Problem]:
    from keepsake.sources.media.pixels import THUMBNAIL_SIDE, as_jpeg, shrunk

    if not file.size:
        return
    with _opened(file) as image:
        thumbnail = as_jpeg(shrunk(image, THUMBNAIL_SIDE))
    tags = {
        "EXIF tags": lambda: exif_details(image),
        "XMP tags": lambda: xmp.details(image.info.get("xmp") or b""),
        "IPTC tags": lambda: iptc_details(image),
    }
    yield from assemble(file, "photo", Media(("ocr", "captions"), thumbnail), tags)


def pictures(file: File) -> Iterator[tuple[float, "Image"]]:
    """The photo, or each page of a TIFF that has several."""
    from keepsake.sources.media.pixels import PICTURE_SIDE, shrunk

    with _opened(file) as image:
        if (pages := _pages(image)) == 1:
            yield 0, shrunk(image, PICTURE_SIDE)
            return
        for page in range(pages):
            image.seek(page)
            yield page + 1, shrunk(image, PICTURE_SIDE)


@contextmanager
def _opened(file: File) -> Iterator["ImageFile"]:
    from PIL import Image

    if file.size > MAX_BYTES:
        raise TooLarge("picture", MAX_BYTES)
    if is_cut_short(file):
        raise Unreadable(_DAMAGED)
    _set_up_pillow()
    try:
        image = Image.open(file.stream, formats=_FORMATS)
        if _pages(image) > MAX_PAGES:
            raise Unreadable(f"The picture has more than the limit of {MAX_PAGES:,} pages.")
        yield image
    except Image.DecompressionBombError:
        limit = MAX_PIXELS // 1_000_000
        raise Unreadable(f"The picture is larger than the limit of {limit} megapixels.") from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        if getattr(error, "errno", None):
            raise  # The disk's trouble, not the picture's.
        raise Unreadable(_DAMAGED) from error


def _pages(image: "ImageFile") -> int:
    return getattr(image, "n_frames", 1) if image.format == "TIFF" else 1


@cache
def _set_up_pillow() -> None:
    from PIL import Image
    from pillow_heif import register_heif_opener

    register_heif_opener(depth_images=False, aux_images=False)
    # Pillow warns at this number and refuses at twice it. It also warns of every odd tag.
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
    warnings.filterwarnings("ignore", module=r"PIL\.")
