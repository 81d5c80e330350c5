import io
import os
import random
import struct
import tarfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from unittest.mock import patch
from zipfile import ZIP_DEFLATED, ZIP_LZMA, ZIP_STORED, ZipFile, ZipInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.records import Problem
from keepsake.sources import Entry, exists, in_memory, opened, read, walk
from keepsake.sources.archives import archive, limits, streams
from keepsake.sources.file import TooLarge


def zipped(members, method=ZIP_DEFLATED):
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", method) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture
def write(tmp_path):
    def write_zip(content, name="export.zip"):
        (tmp_path / name).write_bytes(zipped(content) if isinstance(content, dict) else content)
        return tmp_path / name

    return write_zip


def names(path):
    return [entry.path.relative_to(path).as_posix() for entry in walk(path)]


def texts(path):
    return [item.cause if isinstance(item, Problem) else item.text for item in read(path)]


def test_an_archive_is_walked_like_a_folder(write):
    hidden = dict.fromkeys(["__MACOSX/._a.txt", ".trash/old.md", "b/.DS_Store", "empty/"], "")
    inner = zipped({"deep/c.txt": "C"})
    path = write({"b/inner.zip": inner, "b/b.txt": "B", "a.txt": "A", **hidden})
    assert names(path) == ["a.txt", "b/b.txt", "b/inner.zip/deep/c.txt"]
    assert texts(path.parent) == ["A", "B", "C"]
    assert texts(path / "b") == ["B", "C"]
    assert texts(path / "b/inner.zip/deep") == texts(path / "b/inner.zip/deep/c.txt") == ["C"]
    assert all(exists(path / name) for name in ["", "b", "b/inner.zip/deep/c.txt"])
    assert not any(exists(path / name) for name in ["c.txt", "a.txt/x", "b/inner.zip/c.txt"])
    assert list(path.parent.iterdir()) == [path]


def test_members_have_their_own_dates_or_else_the_archives(write):
    path = write({ZipInfo("a.txt", (2021, 2, 3, 4, 5, 6)): "A", ZipInfo("b.txt"): "B"})
    os.utime(path, (0, datetime(2022, 1, 1).timestamp()))
    assert [r.time for r in read(path)] == [datetime(2021, 2, 3, 4, 5, 6), datetime(2022, 1, 1)]


def test_names_cannot_lead_outside_and_none_is_lost(write):
    path = write({"a.txt": "1", "../../a.txt": "2", "/etc/b.txt": "3", "..\\c\\d.txt": "4"})
    assert names(path) == ["(2) a.txt", "a.txt", "c/d.txt", "etc/b.txt"]
    assert texts(path) == ["2", "1", "4", "3"]


def test_names_from_a_mac_are_utf8(write):
    assert names(write(zipped({"cafXX.txt": "A"}).replace(b"XX", "é".encode()))) == ["café.txt"]


@pytest.mark.parametrize("name", ["WhatsApp Chat with Ana", "Chat with Dr. Who", "EXPORT.ZIP"])
def test_archives_without_the_usual_extension(write, name):
    assert texts(write({"a.txt": "A"}, name)) == ["A"]


@pytest.mark.parametrize(
    ("name", "member"), [("a.pages", "a.txt"), ("a.zip", "[Content_Types].xml"), ("a", "mimetype")]
)
def test_documents_that_are_zips_stay_whole(write, name, member):
    path = write({member: "A"}, name)
    assert [entry.path for entry in walk(path)] == [path]


def test_the_listing_is_read_once_and_again_after_a_change(write):
    path = write({f"{number}.txt": "Old" for number in range(20)})
    with patch.object(archive, "members_of", wraps=archive.members_of) as listing:
        entries = list(walk(path))
        assert {record.text for entry in entries for record in read(entry)} == {"Old"}
        assert listing.call_count == 1
    write({"first.txt": "Moves the rest", "0.txt": "New"})
    assert texts(entries[0]) == ["New"]
    assert next(walk(entries[0].path)).stamp != entries[0].stamp
    assert not exists(entries[1].path)


def test_an_inner_archive_is_found_again_after_the_outer_changes(write):
    inner = zipped({"a.txt": "A"})
    path = write({"inner.zip": inner})
    assert texts(path) == ["A"]
    write({"first.txt": "B", "inner.zip": inner})
    assert texts(path) == ["B", "A"]


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="counts open files in /proc")
def test_threads_read_at_once_and_leave_nothing_open(write):
    notes = {f"{number:03}.txt": f"Note {number} " * 2000 for number in range(100)}
    path = write({"inner.zip": zipped(notes, ZIP_STORED)})
    with ThreadPoolExecutor(4) as threads:
        assert [text for [text] in threads.map(texts, walk(path))] == list(notes.values())
    assert path not in [link.resolve() for link in Path("/proc/self/fd").iterdir()]


CONTENT = random.Random(1).randbytes(3000) + bytes(3000) + b"words " * 500


@pytest.mark.parametrize("method", [ZIP_STORED, ZIP_DEFLATED])
@given(reads=st.lists(st.tuples(st.integers(0, 9100), st.integers(0, 4000)), max_size=12))
def test_a_member_reads_the_same_wherever_it_is_sought(method, reads):
    packed = io.BytesIO(zipped({"a": CONTENT}, method))
    member, bookmarks = ZipFile(packed).getinfo("a"), {}
    with patch.multiple(streams, MEGABYTE=500, _CHUNK_BYTES=64):
        for stream in (streams.member_stream(packed, member, bookmarks) for _ in range(2)):
            for position, count in reads:
                stream.seek(position)
                assert stream.read(count) == CONTENT[position : position + count]
            assert stream.seek(0, io.SEEK_END) == len(CONTENT)
            stream.seek(0)
            assert stream.read() == CONTENT


def test_a_fingerprint_is_the_same_wherever_the_file_lies(write):
    with opened(write({"a.bin": CONTENT}) / "a.bin") as file:
        file.stream.read(10)
        assert file.fingerprint() == in_memory("other.bin", CONTENT).fingerprint()
        assert file.stream.read() == CONTENT
        assert file.fingerprint() != in_memory("a.bin", CONTENT[:-1] + b"!").fingerprint()


def test_a_takeouts_parts_share_their_folders(write):
    first = write({"Photos/a.jpg": "A", "Keep/k.json": ""}, "takeout-20240101T101010Z-001.zip")
    write({"Photos/a.jpg.json": "Sidecar"}, "takeout-20240101T101010Z-002.zip")
    write(b"Cut short", "takeout-20240101T101010Z-003.zip")
    write({"Photos/older.json": ""}, "takeout-20230101T101010Z-001.zip")
    with opened(first / "Photos/a.jpg") as file:
        assert file.folder.names() == {"a.jpg", "a.jpg.json"}
        assert file.folder.read("a.jpg.json", 100) == b"Sidecar"
        with pytest.raises(TooLarge):
            file.folder.read("a.jpg.json", 3)
        with pytest.raises(FileNotFoundError):
            file.folder.read("../Keep/k.json", 100)
        write({"Photos/late.json": ""}, "takeout-20240101T101010Z-004.zip")
        assert "late.json" in file.folder.names()


def test_a_folder_is_listed_once_until_it_changes(tmp_path):
    for name in "abc":
        (tmp_path / name).touch()
    os.utime(tmp_path, (0, time.time() - 60))
    with patch.object(Path, "iterdir", autospec=True, side_effect=Path.iterdir) as listing:
        for name in "abc":
            with opened(tmp_path / name) as file:
                assert file.folder.names() == {*"abc"}
        assert listing.call_count == 1
    (tmp_path / "d").touch()
    assert "d" in file.folder.names()


def changed(content, member, offset, value):
    """Overwrite a field of one member in the archive's listing."""
    start = content.rindex(b"PK\1\2", 0, content.rindex(member)) + offset
    return content[:start] + value + content[start + len(value) :]


TWO = zipped({"a.txt": "Some words", "b.txt": "B"})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (changed(TWO, b"a.txt", 8, b"\1"), "protected by a password"),
        (changed(TWO, b"a.txt", 10, bytes([ZIP_LZMA])), "other than Deflate"),
        (changed(TWO, b"a.txt", 16, b"1234"), "damaged"),
        (changed(TWO, b"a.txt", 24, struct.pack("<I", 4)), "damaged"),
        (changed(TWO, b"a.txt", 24, struct.pack("<I", 400)), "damaged"),
        (changed(TWO, b"a.txt", 24, struct.pack("<I", 2**31)), "200 times its size"),
        (changed(TWO, b"a.txt", 42, b"\7"), "damaged"),
    ],
    ids=["locked", "method", "checksum", "longer", "shorter", "bomb", "offset"],
)
def test_a_bad_member_is_reported_and_the_rest_is_read(write, content, cause):
    path = write(content)
    problem, record = read(path)
    assert (problem.file, problem.skipped, record.text) == (str(path / "a.txt"), False, "B")
    assert cause in problem.cause


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TWO[:-30], "incomplete"),
        (b"<html>Please sign in</html>", "not a zip"),
        (changed(changed(TWO, b"a.txt", 8, b"\1"), b"b.txt", 8, b"\1"), "password"),
        (zipped(dict.fromkeys(map(str, range(11)), "")), "more than 10 files"),
        (zipped({f"{n}.txt": bytes(600_000) for n in range(2)}), "200 times its size"),
    ],
    ids=["cut", "other", "locked", "many", "bombs"],
)
def test_a_bad_archive_is_reported_once(write, monkeypatch, content, cause):
    monkeypatch.setattr(limits, "MAX_MEMBERS", 10)
    monkeypatch.setattr(limits, "ALWAYS_ALLOWED_BYTES", 1_000_000)
    [problem] = walk(path := write(content))
    assert (problem.file, problem.skipped) == (str(path), False)
    assert cause in problem.cause


def test_inner_archives_share_the_outer_ones_allowance(write, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_ALLOWED_BYTES", 1_000_000)
    inner = zipped({"a.bin": bytes(600_000)})
    first, second = walk(write({"1.zip": inner, "2.zip": inner}))
    assert isinstance(first, Entry)
    assert "200 times its size" in second.cause


def test_nesting_is_limited(write):
    content = zipped({"a.txt": "Too deep"})
    for level in "321":
        content = zipped({"a.txt": level, "inner.zip": content})
    assert texts(write(content)) == ["1", "2", "3", "It is nested more than 3 levels deep."]


def test_other_archives_say_what_to_do(tmp_path):
    for name in ("code.tar.gz", "takeout-001.tgz"):
        tarfile.open(tmp_path / name, "w:gz").close()
    stray, takeout = walk(tmp_path)
    [named] = walk(tmp_path / "code.tar.gz")
    assert (stray.skipped, takeout.skipped, named.skipped) == (True, False, False)
    assert "Unpack this one" in takeout.cause


@given(start=st.integers(0, len(TWO)), junk=st.binary(min_size=1, max_size=4))
def test_damage_never_gives_wrong_text_or_an_unexplained_problem(read_file, start, junk):
    for item in read_file("a.zip", TWO[:start] + junk + TWO[start + len(junk) :]):
        if isinstance(item, Problem):
            assert "seems to be damaged" not in item.cause
        else:
            assert item.text in {"Some words", "B"}
