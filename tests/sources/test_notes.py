import os
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.records import Record
from keepsake.sources import notes, read


def test_a_text_file_is_one_note_dated_by_the_file(tmp_path):
    path = tmp_path / "Shopping.txt"
    path.write_bytes(b"  milk\r\n#eggs\r")
    modified = datetime(2021, 2, 3, 4, 5)
    os.utime(path, (0, modified.timestamp()))
    assert list(read(path)) == [
        Record(
            "  milk\n#eggs\n",
            time=modified,
            time_origin="file",
            author="me",
            title="Shopping",
            whole_file=True,
        )
    ]


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")).filter(str.strip))
def test_utf8_is_kept_verbatim(read_file, name, text):
    assert read_file(name, text)[-1].text == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_what_notepad_saves(read_file, encoding):
    text = "Coffee with Zoë at the café – it cost £5."
    assert read_file("a.txt", text.encode(encoding))[0].text == text


@pytest.mark.parametrize(
    ("stem", "expected"),
    [
        ("2023-05-08 Dentist", "2023-05-08T00:00:00"),
        ("2023_05_08", "2023-05-08T00:00:00"),
        ("202305081356 Idea", "2023-05-08T13:56:00"),
        ("Call 2023-05-08 13.56", "2023-05-08T13:56:00"),
        ("2023-05-08 2024 budget", "2023-05-08T00:00:00"),
        ("May 8th, 2023", "2023-05-08T00:00:00"),
        ("13.05.2023", "2023-05-13T00:00:00"),
    ],
)
def test_dates_in_names(read_file, stem, expected):
    [note] = read_file(f"{stem}.txt", "Text")
    assert (note.time.isoformat(), note.time_origin) == (expected, "name")


@pytest.mark.parametrize("stem", ["Invoice 20239999", "Plans 2023", "Order 120230508"])
def test_other_numbers_in_names_are_not_dates(read_file, stem):
    [note] = read_file(f"{stem}.txt", "Text")
    assert note.time_origin == "file"


def test_an_ambiguous_name_is_reported_and_the_note_kept(read_file):
    problem, note = read_file("03-04-2023.md", "Text")
    assert "'03-04-2023' could be" in problem.cause
    assert (problem.where, note.time_origin) == ("file name", "file")


def test_undecodable_and_oversized_files_are_refused(read_file, monkeypatch):
    [binary] = read_file("a.txt", bytes(range(255)) * 3)
    [legacy] = read_file("a.txt", "Mañana".encode("cp1252"))
    assert "Save the file as UTF-8" in binary.cause
    assert legacy.cause == binary.cause
    monkeypatch.setattr(notes, "MAX_NOTE_BYTES", 2**20)
    [large] = read_file("a.txt", "word " * 2**18)
    assert "limit of 1 MB" in large.cause
