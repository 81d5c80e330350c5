import json
from io import BytesIO
from unicodedata import normalize
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from keepsake.sources import in_memory, read
from keepsake.sources.media import companions
from keepsake.sources.media.takeout import sidecar_names

LONG = "A very long name that Takeout has had to cut, x"


def jpeg():
    output = BytesIO()
    Image.new("RGB", (40, 30), "teal").save(output, "JPEG")
    return output.getvalue()


def sidecar(**fields):
    return json.dumps(
        {
            "title": "a.jpg",
            "description": "Last night in Kyōto",
            "creationTime": {"timestamp": "1700000000"},
            "photoTakenTime": {"timestamp": "1554912000"},
            "geoData": {"latitude": 0.0, "longitude": 0.0},
            "geoDataExif": {"latitude": 35.02, "longitude": 135.755},
            "people": [{"name": "Mika"}],
        }
        | fields,
        indent=2,
        ensure_ascii=False,
    )


@pytest.fixture
def read_with(tmp_path):
    def write_and_read(content, name="a.jpg.json", encoding="utf-8"):
        (tmp_path / "a.jpg").write_bytes(jpeg())
        (tmp_path / name).write_text(content, encoding)
        return list(read(tmp_path))

    return write_and_read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_sidecar_tells_of_its_photo_and_is_not_a_memory(read_with, encoding):
    [record] = read_with(sidecar(), encoding=encoding)
    assert (record.text, record.entities) == ("Last night in Kyōto", ("Mika",))
    assert record.place.endswith("Kyoto, Japan")
    assert record.time.isoformat() == "2019-04-11T01:00:00+09:00"


def test_sidecars_are_found_in_a_zip(tmp_path):
    with ZipFile(tmp_path / "takeout.zip", "w") as archive:
        archive.writestr("Fotos/a.jpg", jpeg())
        archive.writestr("Fotos/a.jpg.supplemental-metadata.json", sidecar())
    assert [record.text for record in read(tmp_path)] == ["Last night in Kyōto"]


def test_half_a_position_gives_way_to_the_cameras(read_with):
    [record] = read_with(sidecar(geoData={"latitude": None, "longitude": 10.0}))
    assert record.place.endswith("Kyoto, Japan")


def test_the_trash_is_left_out(read_with):
    [problem] = read_with(sidecar(trashed=True))
    assert problem.skipped
    assert "trash" in problem.cause


def test_a_damaged_sidecar_is_reported_and_the_photo_kept(read_with):
    problem, record = read_with(sidecar(photoTakenTime={"timestamp": "soon"}))
    assert (problem.where, record.kind) == ("Takeout sidecar", "photo")


def test_another_programs_json_is_not_a_sidecar(read_with):
    photo, note = read_with('{"text": "Mine", "description": "No caption"}', "a.json")
    assert (photo.text, note.text) == ("", "Mine")


@pytest.mark.parametrize(
    ("media", "name"),
    [
        ("X.jpg", "X.jpg.json"),
        ("X.jpg", "X.jpg.supplemental-metadata.json"),
        ("X.jpg", "X.jpg.supple.json"),
        ("X.jpg", "X.json"),
        ("X(1).jpg", "X.jpg(1).json"),
        ("X(1).jpg", "X(1).jpg.json"),
        ("X(12).jpg", "X.jpg.supplemental-metadata(12).json"),
        ("X-edited.jpg", "X.HEIC.json"),
        ("X-ha editado(1).jpg", "X.jpg(1).json"),
        ("X(1)-bearbeitet.jpg", "X.jpg(1).json"),
        (normalize("NFD", "Été-modifié.jpg"), "Été.jpg.json"),
        ("Été.jpg", normalize("NFD", "Été.jpg.json")),
        (f"{LONG}.jpg", f"{LONG[:46]}.json"),
        (f"{LONG}(1).jpg", f"{LONG[:46]}(1).json"),
        (f"{LONG[:43]}-edi.jpg", f"{LONG[:43]}.jp.json"),
        ("IMG_1.MP4", "IMG_1.HEIC.supplemental-metadata.json"),
        ("IMG_1(1).MOV", "IMG_1.JPG(1).json"),
        ("PXL_1.MP", "PXL_1.MP.jpg.json"),
    ],
)
def test_spellings_of_a_sidecars_name(media, name):
    kind = "photo" if media.endswith("jpg") else "video"
    assert next(sidecar_names(media, {media, name}, kind)) == name


@pytest.mark.parametrize(
    ("media", "others"),
    [
        ("X(1).jpg", {"X.jpg", "X.jpg.json"}),
        ("X.jpg", {"X.jpg(1).json", "X.png.json", "X1.jpg.json"}),
        ("beach-sunset.jpg", {"beach.jpg", "beach.jpg.json"}),
        (f"{LONG}(1).jpg", {f"{LONG}.jpg", f"{LONG[:46]}.json"}),
    ],
)
def test_another_photos_sidecar_is_not_taken(media, others):
    assert not list(sidecar_names(media, others, "photo"))


@settings(derandomize=True, deadline=None)
@given(st.text("abé -_.1", min_size=1, max_size=47), st.sampled_from(["", "(1)", "(23)"]))
def test_any_name_finds_its_sidecar_without_going_through_the_folder(stem, counter):
    name = f"{stem}.jpg.supplemental-metadata"[:46] + f"{counter}.json"

    class OnlyLookUps:
        def __contains__(self, other):
            return other == name

    assert next(sidecar_names(f"{stem}{counter}.jpg", OnlyLookUps(), "photo")) == name


@pytest.mark.parametrize(
    ("name", "content", "is_companion"),
    [
        ("x.json", '{"title": "Trip", "access": "protected", "date": {"timestamp": "1"}}', True),
        ("Metadaten.json", '{"title": "Trip"}', True),
        ("metadata.json", '{"albumData": {"title": "Trip"}}', True),
        ("print-subscriptions.json", "[]", True),
        ("IMG_1.AAE", "<plist/>", True),
        ("idea.json", '{"title": "Idea", "description": "Kites", "date": "2020-01-01"}', False),
        ("metadata.json", '{"title": "List", "textContent": "photoTakenTime"}', False),
        ("deep.json", "[" * 5000, False),
    ],
)
def test_companions(name, content, is_companion):
    assert companions.recognises(in_memory(name, content.encode())) == is_companion
