import struct
import zlib
from datetime import UTC, datetime
from io import BytesIO

import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageDraw
from PIL.ExifTags import GPS, IFD, Base
from PIL.TiffImagePlugin import IFDRational

from keepsake.records import Problem, Record
from keepsake.sources import UNSUPPORTED, in_memory, pictures, read
from keepsake.sources.media.names import details_in_name

pillow_heif.register_heif_opener()

RED, BLUE, WHITE = (220, 20, 20), (20, 20, 220), (255, 255, 255)
RIO = {
    GPS.GPSLatitudeRef: "S",
    GPS.GPSLatitude: (22.0, 58.0, 15.6),
    GPS.GPSLongitudeRef: "W",
    GPS.GPSLongitude: (43.0, 10.92, IFDRational(0, 0)),
}
XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"
  xmlns:exif="http://ns.adobe.com/exif/1.0/" xmlns:ps="http://ns.adobe.com/photoshop/1.0/"
  xmlns:iptc="http://iptc.org/std/Iptc4xmpExt/2008-02-29/"
  ps:DateCreated="2019-07-04T18:30:00+01:00" exif:GPSLatitude="38,48.0N">
<exif:GPSLongitude>9.38</exif:GPSLongitude><exif:GPSLongitudeRef>W</exif:GPSLongitudeRef>
<dc:description><rdf:Alt><rdf:li>Inês at the palace gate</rdf:li></rdf:Alt></dc:description>
<dc:subject><rdf:Bag><rdf:li>holiday</rdf:li><rdf:li>palace</rdf:li></rdf:Bag></dc:subject>
<iptc:PersonInImage><rdf:Bag><rdf:li>Inês</rdf:li></rdf:Bag></iptc:PersonInImage>
</rdf:Description></rdf:RDF></x:xmpmeta>""".encode()


def flag(size=(640, 480)):
    """Blue, with a red top left quarter."""
    image = Image.new("RGB", size, BLUE)
    ImageDraw.Draw(image).rectangle((0, 0, size[0] // 2, size[1] // 2), RED)
    return image


def saved(image=None, format="JPEG", main=None, shot=None, gps=None, **options):
    exif = Image.Exif()
    exif.update(main or {})
    exif.update({ifd: tags for ifd, tags in [(IFD.Exif, shot), (IFD.GPSInfo, gps)] if tags})
    output = BytesIO()
    (image or flag()).save(output, format, **options, **{"exif": exif.tobytes()} if exif else {})
    return output.getvalue()


def thumbnail(record):
    return Image.open(BytesIO(record.media.thumbnail), formats=["JPEG"])


def corner(image):
    return pytest.approx(image.getpixel((10, 10)), abs=12)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "HEIF", "WEBP", "AVIF", "TIFF"])
def test_every_format_gives_time_place_and_caption_whatever_its_name(read_file, format):
    content = saved(
        format=format,
        main={
            Base.ImageDescription: "Sugarloaf",
            Base.DateTime: "2024:01:01 00:00:00",
        },
        shot={Base.DateTimeOriginal: "2023:02:18 17:45:09", Base.OffsetTimeOriginal: "-03:00"},
        gps=RIO,
    )
    [record] = read_file("IMG_20200101_101010.bin", content)
    assert (record.kind, record.title, record.author) == ("photo", "IMG_20200101_101010", None)
    assert record.time.isoformat() == "2023-02-18T17:45:09-03:00"
    assert record.place == "Copacabana, Rio de Janeiro, Brazil"
    assert record.position == pytest.approx((-22.971, -43.182))
    assert record.text == "Sugarloaf"
    assert record.media.stages == ("ocr", "captions")
    assert record.whole_file
    assert record.fingerprint == in_memory("copy", content).fingerprint()
    assert thumbnail(record).size == (320, 240)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "HEIF", "WEBP", "AVIF", "TIFF"])
def test_a_photo_is_turned_upright_once(read_file, format):
    content = saved(flag().rotate(90, expand=True), format, main={Base.Orientation: 6})
    [record] = read_file("turned", content)
    [(number, picture)] = pictures(in_memory("turned", content))
    assert (number, picture.mode, picture.size) == (0, "RGB", (640, 480))
    assert corner(picture) == RED
    assert corner(thumbnail(record)) == RED
    assert not picture.getexif()


def test_a_large_photo_is_shown_to_models_at_2000_pixels():
    [(_, picture)] = pictures(in_memory("a.jpg", saved(flag((4200, 2100)))))
    assert picture.size == (2000, 1000)


@pytest.mark.parametrize(
    ("image", "format", "options", "colour"),
    [
        (Image.new("RGBA", (700, 50)), "PNG", {}, WHITE),
        (Image.new("LA", (50, 50)), "PNG", {}, WHITE),
        (Image.new("P", (50, 50)), "GIF", {"transparency": 0}, WHITE),
        (Image.new("1", (900, 50), 1), "TIFF", {}, WHITE),
        (Image.new("I;16", (700, 50), 32768), "PNG", {}, (128, 128, 128)),
        (Image.new("I;16B", (50, 50), 32768), "TIFF", {}, (128, 128, 128)),
        (Image.new("CMYK", (50, 50), (0, 255, 255, 0)), "JPEG", {}, (255, 0, 0)),
        (flag(), "JPEG", {"icc_profile": b"not a profile"}, RED),
        (flag(), "BMP", {}, RED),
    ],
)
def test_colours_survive(read_file, image, format, options, colour):
    [record] = read_file("colours", saved(image, format, **options))
    assert corner(thumbnail(record)) == colour


def test_a_colour_profile_is_applied(read_file):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    [record] = read_file("profile.jpg", saved(icc_profile=swapped))
    assert corner(thumbnail(record)) == BLUE


def test_each_page_of_a_tiff_is_a_picture(read_file):
    white = Image.new("RGB", (50, 50), WHITE)
    content = saved(format="TIFF", save_all=True, append_images=[white])
    assert [type(item) for item in read_file("scan.tif", content)] == [Record]
    pages = [(page, corner(image)) for page, image in pictures(in_memory("scan.tif", content))]
    assert pages == [(1, RED), (2, WHITE)]


@pytest.mark.parametrize(
    ("name", "original", "time", "origin"),
    [
        ("a.jpg", "2012:03:04 24:15:00", datetime(2012, 3, 4, 0, 15), "source"),
        ("a.jpg", "2012/03/04 10:15:00\0", datetime(2012, 3, 4, 10, 15), "source"),
        ("IMG-20221121-WA0017.jpg", "0000:00:00 00:00:00", datetime(2022, 11, 21), "name"),
        ("Picnic 5 March 2020.jpg", "", datetime(2020, 3, 5), "name"),
        ("a.jpg", "    :  :     :  :  ", datetime(2024, 5, 6, 7, 8, 9), "source"),
    ],
)
def test_the_time_of_capture_then_the_name_then_the_last_edit(
    read_file, name, original, time, origin
):
    shot = {Base.DateTimeOriginal: original, Base.OffsetTimeOriginal: "   :  "}
    [record] = read_file(name, saved(main={Base.DateTime: "2024:05:06 07:08:09"}, shot=shot))
    assert (record.time, record.time_origin) == (time, origin)


def test_with_no_date_at_all_the_files_is_a_weak_one(read_file):
    [record] = read_file("plain.png", saved(format="PNG"))
    assert (record.time_origin, record.text, record.place) == ("file", "", None)


@pytest.mark.parametrize(
    "stem",
    [
        "IMG_20240102_154149",
        "20240102154149",
        "Screenshot_2024-01-02-15-41-49-123_com.app",
        "Screenshot 2024-01-02 at 3.41.49\u202fPM",
        "Captura de pantalla 2024-01-02 a las 3.41.49 p.\u00a0m.",
        "WhatsApp Image 2024-01-02 at 15.41.49 (1)",
        "photo_2024-01-02_15-41-49",
        "2024-01-02 15.41.49 Amsterdam",
    ],
)
def test_times_in_names(stem):
    assert details_in_name(stem).taken == datetime(2024, 1, 2, 15, 41, 49)


def test_names_in_utc_become_the_time_at_the_place(read_file):
    [record] = read_file("PXL_20230219_010000123.jpg", saved(gps=RIO))
    assert record.time.isoformat() == "2023-02-18T22:00:00-03:00"
    assert details_in_name("FB_IMG_1600000000123").instant == datetime.fromtimestamp(16e8, UTC)


@pytest.mark.parametrize(
    ("description", "text"),
    [
        ("OLYMPUS DIGITAL CAMERA         ", ""),
        ("DCIM\\100GOPRO\\G0012345.JPG", ""),
        ("oznorWO", ""),
        ("        ", ""),
        ("Acme 3000", ""),
        ("north", "north"),
        ("My first digital camera", "My first digital camera"),
        ("Pão de Açúcar", "Pão de Açúcar"),
        ("🎉", "🎉"),
    ],
)
def test_only_the_persons_own_caption_is_text(read_file, description, text):
    main = {Base.ImageDescription: description.encode(), Base.Model: "Acme 3000"}
    assert read_file("a.jpg", saved(main=main))[0].text == text


def test_iptc_captions_and_keywords(read_file):
    fields = [(120, "Grüße".encode("latin-1")), (25, b"snow"), (25, "Zürich".encode())]
    iptc = b"".join(struct.pack(">BBBH", 0x1C, 2, tag, len(data)) + data for tag, data in fields)
    block = b"Photoshop 3.0\x008BIM\x04\x04\0\0" + struct.pack(">I", len(iptc)) + iptc
    [record] = read_file("a.jpg", saved(extra=struct.pack(">HH", 0xFFED, len(block) + 2) + block))
    assert (record.text, record.tags) == ("Grüße", ("snow", "Zürich"))


@pytest.mark.parametrize("sidecar", [None, "a.xmp", "a.jpg.xmp"])
def test_xmp_in_the_photo_or_beside_it(tmp_path, sidecar):
    cut_caption = {Base.ImageDescription: "Inês at the".encode()}
    (tmp_path / "a.jpg").write_bytes(saved(main=cut_caption, xmp=b"" if sidecar else XMP))
    if sidecar:
        (tmp_path / sidecar).write_bytes(XMP)
    [record] = read(tmp_path)
    assert record.text == "Inês at the palace gate"
    assert (record.tags, record.entities) == (("holiday", "palace"), ("Inês",))
    assert record.time.isoformat() == "2019-07-04T18:30:00+01:00"
    assert record.place == "Sintra, Portugal"


def test_damaged_tags_are_reported_and_the_rest_is_kept(read_file):
    problem, record = read_file("a.jpg", saved(gps=RIO, xmp=XMP[:200]))
    assert (problem.where, problem.skipped) == ("XMP tags", False)
    assert record.place


@pytest.mark.parametrize("format", ["JPEG", "PNG", "HEIF", "WEBP", "AVIF", "TIFF", "GIF"])
def test_a_photo_that_is_cut_short_is_reported(read_file, format):
    content = saved(Image.effect_noise((400, 400), 40).convert("RGB"), format, thumbnails=[320])
    [problem] = read_file("cut", content[: len(content) * 9 // 10])
    assert (problem.cause, problem.skipped) == ("The picture is damaged or cut short.", False)


def test_what_only_has_a_photos_name_is_reported(read_file):
    [problem] = read_file("a.jpg", "Access denied")
    assert not problem.skipped


def test_raw_files_are_not_mistaken_for_tiffs(read_file):
    assert read_file("a.NEF", saved(format="TIFF"))[0].cause == UNSUPPORTED


def test_too_many_pixels_are_refused_before_decoding(read_file):
    content = saved(format="PNG")
    header = b"IHDR" + struct.pack(">II", 20_000, 20_000) + content[24:29]
    [problem] = read_file(
        "vast.png", content[:12] + header + zlib.crc32(header).to_bytes(4) + content[33:]
    )
    assert "limit of 300 megapixels" in problem.cause


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 999), st.integers(0, 255)), max_size=6))
def test_no_damage_to_the_exif_tags_costs_the_photo(read_file, changes):
    main = {Base.Orientation: 6, Base.ImageDescription: "A long enough caption"}
    shot = {Base.DateTimeOriginal: "2023:02:18 17:45:09"}
    content = bytearray(saved(flag((32, 32)), main=main, shot=shot, gps=RIO))
    start, end = content.index(b"Exif") + 6, content.index(b"\xff\xdb")
    for place, value in changes:
        content[start + place % (end - start)] = value
    *problems, record = read_file("fuzzed.jpg", bytes(content))
    assert isinstance(record, Record)
    assert all(isinstance(problem, Problem) for problem in problems)
