import json
import socket
from fractions import Fraction
from io import BytesIO

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from keepsake.records import Record
from keepsake.sources import in_memory, pictures, read, sound
from keepsake.sources.media import container, photo, recording

RATE = 16_000
RED, GREEN, BLUE, BLACK = (220, 20, 20), (20, 220, 20), (20, 20, 220), (0, 0, 0)
APPLE = "com.apple.quicktime."


def recorded(scenes=(), tones=(), format="mp4", codec="aac", tags=None, turn=0, gop=5, **options):
    """`scenes` has a colour for each second, and `tones` the seconds in which a note sounds."""
    output = BytesIO()
    with av.open(output, "w", format=format, options=options) as media:
        media.metadata.update(tags or {})
        if scenes:
            video = media.add_stream("libvpx-vp9" if format == "webm" else "libx264", rate=5)
            video.width, video.height, video.gop_size = 96, 64, gop
            video.options = {"sc_threshold": "0"}
            video.set_display_rotation(turn)
        if tones:
            audio = media.add_stream(codec, rate=48_000, layout="stereo")
        packets = []
        for index in range(5 * len(scenes)):
            image = Image.new("RGB", (96, 64), scenes[index // 5])
            if turn:
                ImageDraw.Draw(image).rectangle((0, 0, 30, 30), GREEN)
            frame = av.VideoFrame.from_image(image)
            frame.pts = index
            packets += video.encode(frame)
        note = np.sin(np.arange(48_000) * 440 * 2 * np.pi / 48_000).astype(np.float32) * 0.8
        for second in tones:
            frame = av.AudioFrame.from_ndarray(np.stack([note, note]), "fltp", "stereo")
            frame.sample_rate, frame.time_base = 48_000, Fraction(1, 48_000)
            frame.pts = second * 48_000
            packets += audio.encode(frame)
        for stream in media.streams:
            packets += stream.encode(None)
        media.mux(sorted(packets, key=lambda packet: (packet.dts or 0) * packet.time_base))
    return output.getvalue()


def colour(image):
    return pytest.approx(image.getpixel((5, 5)), abs=25)


def thumbnail(record):
    return Image.open(BytesIO(record.media.thumbnail))


def heard(content):
    return np.concatenate(list(sound(in_memory("heard", content))))


def test_a_video_has_a_thumbnail_and_the_stages_it_needs(read_file):
    [record] = read_file("clip.bin", recorded([RED], [0], tags={"title": "First steps"}))
    assert (record.kind, record.title, record.text) == ("video", "clip", "First steps")
    assert record.media.stages == ("speech", "captions")
    assert colour(thumbnail(record)) == RED
    [silent] = read_file("silent.mp4", recorded([RED]))
    assert silent.media.stages == ("captions",)


@pytest.mark.parametrize(
    ("name", "tags", "time"),
    [
        (
            "a.mov",
            {f"{APPLE}creationdate": "2018-03-04T05:06:07+0800"},
            "2018-03-04T05:06:07+08:00",
        ),
        ("a.mp4", {"location": "+40.71-74.0/"}, "2021-06-30T22:00:00-04:00"),
        ("a.mp4", {"com.samsung.android.utc_offset": "+0900"}, "2021-07-01T11:00:00+09:00"),
        ("VID_20210701_072940.mp4", {}, "2021-07-01T07:30:00+05:30"),
    ],
)
def test_the_time_is_that_of_the_place(read_file, name, tags, time):
    tags = tags | {"creation_time": "2021-07-01T02:00:00Z"}
    [record] = read_file(name, recorded([RED], tags=tags, movflags="use_metadata_tags"))
    assert record.time.isoformat() == time


def test_apples_position_gives_the_place(read_file):
    tags = {f"{APPLE}location.ISO6709": "+38.8000-009.3800+210.000/"}
    [record] = read_file("a.mov", recorded([RED], tags=tags, movflags="use_metadata_tags"))
    assert (record.position, record.place) == ((38.8, -9.38), "Sintra, Portugal")


def test_a_clock_that_was_never_set_gives_way_to_the_name(read_file):
    content = recorded(tones=[0], tags={"creation_time": "1970-01-01T00:00:05Z"})
    [record] = read_file("AUD-20180129-WA0025.m4a", content)
    assert (str(record.time.date()), record.time_origin) == ("2018-01-29", "name")


def test_a_live_photos_video_shares_the_stills_sidecar(tmp_path):
    (tmp_path / "IMG_1.MP4").write_bytes(recorded([RED]))
    sidecar = {"description": "Waves", "photoTakenTime": {"timestamp": "1554912000"}}
    (tmp_path / "IMG_1.HEIC.json").write_text(json.dumps(sidecar))
    [record] = read(tmp_path)
    assert (record.text, record.time.timestamp()) == ("Waves", 1554912000)


def test_frames_are_turned_upright(read_file):
    content = recorded([RED], turn=-90)
    [(_, picture)] = pictures(in_memory("a.mp4", content))
    for image in (picture, thumbnail(read_file("a.mp4", content)[0])):
        assert image.size == (64, 96)
        assert image.getpixel((58, 5)) == pytest.approx(GREEN, abs=25)


def test_the_thumbnail_is_not_a_black_opening(read_file):
    [record] = read_file("a.mp4", recorded([BLACK] * 5 + [BLUE] * 5))
    assert colour(thumbnail(record)) == BLUE


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"gop": 1000},
        {"format": "mpegts"},
        {"format": "matroska"},
        {"format": "avi"},
        {"format": "webm", "live": "1"},
    ],
    ids=str,
)
def test_key_frames_come_from_all_through_without_black_or_repeats(options):
    scenes = [RED] * 6 + [BLACK] * 6 + [RED] * 6 + [BLUE] * 6
    frames = list(pictures(in_memory("film", recorded(scenes, **options))))
    assert [colour(image) for _, image in frames] == [RED, BLUE]
    assert [scenes[int(second)] for second, _ in frames] == [RED, BLUE]


def test_a_short_clip_has_one_key_frame():
    assert len(list(pictures(in_memory("a.mp4", recorded([RED, GREEN, BLUE]))))) == 1


@pytest.mark.parametrize(
    ("format", "codec"),
    [
        ("mp4", "aac"),
        ("adts", "aac"),
        ("ogg", "libopus"),
        ("webm", "libopus"),
        ("mp3", "libmp3lame"),
        ("flac", "flac"),
        ("wav", "pcm_s16le"),
        ("aiff", "pcm_s16be"),
        ("caf", "pcm_s16le"),
    ],
)
def test_a_voice_note_is_heard_in_mono_at_16_khz(read_file, format, codec):
    content = recorded(tones=[0, 1], format=format, codec=codec)
    [record] = read_file("note", content)
    assert (record.kind, record.text, record.media.stages) == ("audio", "", ("speech",))
    samples = heard(content)
    assert samples.dtype == np.float32
    assert len(samples) / RATE == pytest.approx(2, abs=0.06)
    assert samples.std() == pytest.approx(0.8 / 2**0.5, abs=0.05)
    assert abs(np.fft.rfft(samples[:RATE])).argmax() == 440


def test_sound_that_starts_late_or_drops_out_keeps_its_place():
    content = recorded([RED] * 30, [2, 28], "matroska", "pcm_s16le")
    chunks = list(sound(in_memory("a.mkv", content)))
    assert max(map(len, chunks)) <= 10 * RATE
    seconds = np.concatenate(chunks).reshape(-1, RATE)
    assert np.flatnonzero(seconds.std(axis=1) > 0.1).tolist() == [2, 28]


@pytest.mark.parametrize(("format", "codec"), [("mp3", "libmp3lame"), ("ogg", "libopus")])
def test_music_is_found_by_its_tags_and_not_transcribed(read_file, format, codec):
    tags = {"title": "Tide", "artist": "The Gulls", "album": "Shore", "date": "1999-05-01"}
    [record] = read_file("01", recorded(tones=[0], format=format, codec=codec, tags=tags))
    assert record.text == "Tide by The Gulls, from Shore"
    assert (record.media, record.time_origin, record.tags) == (None, "file", ("music",))


def test_a_recorder_apps_album_does_not_make_music(read_file):
    tags = {"artist": "Jo's iPhone", "album": "Voice Memos"}
    assert read_file("a.m4a", recorded(tones=[0], tags=tags))[0].media.stages == ("speech",)


def test_a_recording_without_its_index_is_reported(read_file):
    [problem] = read_file("a.mp4", recorded([RED], [0])[:2000])
    assert (problem.cause, problem.skipped) == (container.DAMAGED, False)


def test_what_is_there_of_a_cut_recording_is_kept(read_file):
    content = recorded([RED] * 4, range(4), movflags="frag_keyframe+empty_moov")
    problem, record = read_file("a.mp4", content[: content.index(b"mdat") + 6000])
    assert "cut short" in problem.cause
    assert colour(thumbnail(record)) == RED


def test_too_long_a_recording_is_refused(read_file):
    content = recorded(tones=[0, 49 * 3600], format="matroska", codec="pcm_s16le")
    assert "limit of 48 hours" in read_file("a.mka", content)[0].cause


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile other.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_cannot_bring_in_other_files_or_urls(tmp_path, monkeypatch, playlist):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.ts").write_bytes(recorded([RED], format="mpegts"))
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for target in (tmp_path / "other.ts", f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"):
            (tmp_path / "list.mp4").write_text(playlist.format(target))
            [problem] = read(tmp_path / "list.mp4")
            assert problem.cause == container.DAMAGED
        with pytest.raises(BlockingIOError):
            server.accept()


@settings(derandomize=True, deadline=None)
@given(
    st.sampled_from(["", "The free ", "The wide ", "ID3 ", "BMW ", "G@", "OggS "]),
    st.text(st.characters(codec="utf-8", min_codepoint=32), min_size=1),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_text_is_never_taken_for_media(start, text, encoding):
    file = in_memory("a.txt", (start + text * 200).encode(encoding))
    assert not recording.recognises(file)
    assert not photo.recognises(file)


def test_a_video_with_a_photos_name_is_a_video(read_file):
    [record] = read_file("a.jpg", recorded([RED]))
    assert isinstance(record, Record)
    assert record.kind == "video"


@pytest.mark.parametrize("name", ["a.jpg", "a.mp4"])
def test_an_empty_file_is_skipped(read_file, name):
    [problem] = read_file(name, b"")
    assert (problem.cause, problem.skipped) == ("The file is empty.", True)
