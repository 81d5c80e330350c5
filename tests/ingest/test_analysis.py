from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.ingest.analysis import PASSAGE_CHARACTERS, analyse, split
from keepsake.recall import english
from keepsake.records import Record
from keepsake.store.passages import Trait

PIECES = ["word ", "end. ", "\n", "\n\n", "x" * 300, "北京" * 90, "。", " " * 400, "é"]


@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join))
def test_passages_cover_the_text_in_order_and_fit(text):
    spans = list(split(text))
    assert spans
    assert all(0 <= end - start <= PASSAGE_CHARACTERS for start, end in spans)
    assert "".join("".join(text[start:end] for start, end in spans).split()) == "".join(
        text.split()
    )


def test_passages_end_with_sentences():
    text = " ".join(f"This is sentence number {number}." for number in range(100))
    assert all(text[start:end].endswith(".") for start, end in split(text))


def test_days_are_resolved_against_the_memorys_own_time():
    days = analyse(Record("I went yesterday.", time=datetime(2023, 5, 8, 13))).days
    assert days == {(date(2023, 5, 7), date(2023, 5, 7))}


def test_a_files_time_anchors_nothing():
    record = Record("Yesterday, and on 3 May 2020.", time=datetime(2024, 1, 1), time_origin="file")
    assert analyse(record).days == {(date(2020, 5, 3), date(2020, 5, 3))}


@pytest.mark.parametrize(
    ("text", "traits"),
    [
        ("Tea?", Trait.ENDS_IN_QUESTION | Trait.ASKS),
        ("Tea? Coffee.", Trait.ASKS),
        ("My tea", Trait.FIRST_PERSON),
        ("Your tea", Trait.SECOND_PERSON),
        ("Tea tomorrow", Trait.MENTIONS_TIME),
        ("2 teas", Trait.HAS_NUMBER),
        ("Tea with Ana", Trait.HAS_NAME),
        ("Made tea", Trait.PAST_TENSE),
    ],
)
def test_each_trait_is_noted_alone(text, traits):
    assert analyse(Record(text)).pieces[0].traits == traits


@given(st.text(st.characters(codec="ascii")))
def test_ascii_text_splits_into_the_same_words_as_any_other(text):
    assert english.words(text) == english.WORD.findall(text.lower())
