import re
import tracemalloc
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.sources import mbox, read

ENVELOPE = "From 17@xxx Mon May 08 13:56:40 +0000 2023\n"


def mailbox(*bodies):
    return "".join(f"{ENVELOPE}Subject: Hi\n\n{body}\n\n" for body in bodies)


def test_a_mail_is_the_same_from_either_kind_of_file(read_file):
    mail = "Message-ID: <1@a>\nDate: 8 May 2023 10:00 +0200\nSubject: Re: Party\n\nYes\n"
    assert read_file("a.mbox", f"{ENVELOPE}{mail}\n") == read_file("a.eml", mail)


@pytest.mark.parametrize(
    ("name", "newline"), [("a.mbox", "\n"), ("Inbox", "\r\n"), ("a.mbox", "\r")]
)
def test_only_real_separators_split(read_file, name, newline):
    body = "From Lisbon with love\nSubject: none\n\nFrom 9:00 to 10:00\nPlace: home"
    content = f"\ufeff{mailbox(body)}From -\nTo: jo@example.com\n\n>From here\n>>From there"
    records = read_file(name, content.replace("\n", newline))
    assert [record.text for record in records] == [body, "From here\n>From there"]


def test_bad_and_oversized_mails_leave_the_rest(read_file, monkeypatch):
    monkeypatch.setattr(mbox, "MAX_MAIL_BYTES", 2**20)
    content = "Stray words\n" + mailbox("A", "word\n" * 2**19, "B")
    stray, first, large, last = read_file("a.mbox", content)
    assert (stray.where, first.text, large.where, last.text) == ("mail 1", "A", "mail 3", "B")
    assert "limit of 1 MB" in large.cause


lines = st.sampled_from(["word", "From here", ">From there", ENVELOPE + "Subject: Quoted", "é"])
bodies = st.lists(lines, min_size=1, max_size=6).map("\n".join)


@given(st.lists(bodies, min_size=1, max_size=8), st.integers(1, 300))
def test_mails_come_back_wherever_the_chunks_fall(read_file, texts, chunk_bytes):
    escaped = [re.sub(r"(?m)^(>*From )", r">\1", text) for text in texts]
    with patch.multiple(mbox, _CHUNK_BYTES=chunk_bytes, _LOOKAHEAD_BYTES=80):
        records = read_file("a.mbox", mailbox(*escaped))
    assert [record.text for record in records] == texts


def test_memory_does_not_grow_with_the_mailbox(tmp_path):
    path = tmp_path / "large.mbox"
    path.write_text(mailbox("word " * 20_000) * 300)
    tracemalloc.start()
    try:
        count = sum(record.kind == "email" for record in read(path))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert count == 300
    assert peak < path.stat().st_size / 4
