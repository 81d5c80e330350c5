"""Small real photos and recordings."""

from io import BytesIO

import av
import numpy as np
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

RED, GREEN, BLUE = (220, 20, 20), (20, 220, 20), (20, 20, 220)
LISBON = {
    GPS.GPSLatitudeRef: "N",
    GPS.GPSLatitude: (38.0, 43.0, 0.0),
    GPS.GPSLongitudeRef: "W",
    GPS.GPSLongitude: (9.0, 8.0, 0.0),
}


def photo(path, color=RED, day=1):
    """Taken in Lisbon on that day of May 2024."""
    exif = Image.Exif()
    exif[IFD.Exif] = {Base.DateTimeOriginal: f"2024:05:{day:02} 12:00:00"}
    exif[IFD.GPSInfo] = LISBON
    path.parent.mkdir(exist_ok=True)
    Image.new("RGB", (900, 600), color).save(path, exif=exif)
    return path


def recording(seconds, scenes=()):
    """A tone, and with `scenes` a video that gives each colour an equal share of the time."""
    with av.open(output := BytesIO(), "w", format="mp4") as media:
        sound = media.add_stream("aac", rate=8000, layout="mono")
        packets = []
        if scenes:
            video = media.add_stream("libx264", rate=1, width=96, height=64, gop_size=1)
            for second in range(seconds):
                color = scenes[second * len(scenes) // seconds]
                frame = av.VideoFrame.from_image(Image.new("RGB", (96, 64), color))
                frame.pts = second
                packets += video.encode(frame)
            packets += video.encode(None)
        tone = np.sin(np.arange(8000 * seconds, dtype=np.float32) / 3)[np.newaxis] / 100
        frame = av.AudioFrame.from_ndarray(tone, "fltp", "mono")
        frame.sample_rate, frame.pts = 8000, 0
        packets += [*sound.encode(frame), *sound.encode(None)]
        media.mux(sorted(packets, key=lambda packet: (packet.dts or 0) * packet.time_base))
    return output.getvalue()


def is_of(color, image):
    seen = image.pixelColor(image.rect().center()).getRgb()[:3]
    return all(abs(one - other) < 40 for one, other in zip(seen, color, strict=True))
