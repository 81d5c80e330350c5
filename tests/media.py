"""Small real photos, recordings and scans."""

import wave

from PIL import ExifTags, Image

LISBON, CASCAIS, LEEDS = (38.7223, -9.1393), (38.6916, -9.4215), (53.7997, -1.5492)


def photo(path, time=None, position=None, color="teal"):
    """`time` as "2024-05-03 10:00". Photos that differ in any argument are different files."""
    exif = Image.Exif()
    if time:
        stamp = f"{time.replace('-', ':')}:00"
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = stamp
    if position:
        latitude, longitude = position
        exif.get_ifd(ExifTags.IFD.GPSInfo).update(
            {
                1: "NS"[latitude < 0],
                2: (abs(latitude), 0, 0),
                3: "EW"[longitude < 0],
                4: (abs(longitude), 0, 0),
            }
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (400, 300), color).save(path, exif=exif)
    return path


def recording(path, seconds):
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, 16_000, 0, "NONE", ""))
        sound.writeframes(bytes(2 * 16_000 * seconds))
    return path


def scan(path, pages):
    first, *rest = (Image.effect_noise((300, 400), 20 + page) for page in range(pages))
    first.save(path, save_all=True, append_images=rest)
    return path
