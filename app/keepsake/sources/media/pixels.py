"""Turns any picture into a small, upright one in sRGB."""

from functools import lru_cache
from io import BytesIO
from typing import cast

from PIL import ExifTags, Image, ImageCms

THUMBNAIL_SIDE = 320
PICTURE_SIDE = 2000

_THUMBNAIL_QUALITY = 72
# A decoder's shortcut is worth taking even if it ends a little below the size that was asked for.
_DRAFT_SLACK = 0.9
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def fitted(size: tuple[float, float], side: float) -> tuple[int, int]:
    scale = min(side / max(size), 1)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def shrunk(image: Image.Image, side: int) -> Image.Image:
    """Decode no more than is needed: a JPEG at a fraction of its size, a HEIC's own preview."""
    image.draft(None, fitted(image.size, side * _DRAFT_SLACK))
    image.load()
    small = _resized(_in_eight_bits(image), side)
    if small.mode == "RGBA":
        page = Image.new("RGB", small.size, "white")
        page.paste(small, mask=small)
        small = page
    small = _in_srgb(small, image.info.get("icc_profile"))
    turn = _UPRIGHT.get(_orientation(image))
    upright = small if turn is None else small.transpose(turn)
    # Whoever gets it must not turn it again, or save the original's tags with it.
    upright.info = {}
    return upright


def as_jpeg(picture: Image.Image) -> bytes:
    output = BytesIO()
    picture.save(output, "JPEG", quality=_THUMBNAIL_QUALITY, optimize=True)
    return output.getvalue()


def _in_eight_bits(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Converting alone would clip all but the darkest greys to white.
        levels = image.convert("F")
        white = 65535 if image.mode.startswith("I;16") else cast(float, levels.getextrema()[1])
        return levels.point(lambda level: level * (255 / (white or 1))).convert("L")
    if image.has_transparency_data:
        return image if image.mode == "RGBA" else image.convert("RGBA")
    return image if image.mode in {"RGB", "L", "CMYK"} else image.convert("RGB")


def _resized(image: Image.Image, side: int) -> Image.Image:
    size = fitted(image.size, side)
    # Averaging whole blocks first is several times quicker than filtering every pixel.
    if (factor := max(image.size) // side) > 1:
        image = image.reduce(factor)
    return image.resize(size, Image.Resampling.BICUBIC)


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    transform = _transform(profile, image.mode) if profile else None
    return transform.apply(image) if transform else image.convert("RGB")


@lru_cache(maxsize=8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        return ImageCms.buildTransform(
            BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB"
        )
    except ImageCms.PyCMSError:
        return None  # Damaged, or made for another kind of picture; viewers ignore it too.


def _orientation(image: Image.Image) -> int:
    """Asked after loading, by when the HEIC and TIFF decoders have applied and reset it."""
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Damaged tags must not cost the picture.
        return 1
