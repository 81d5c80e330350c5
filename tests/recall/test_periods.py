from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.recall import periods

WEDNESDAY = date(2024, 6, 12)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("I went yesterday", "2024-06-11", None),
        ("the day before yesterday", "2024-06-10", None),
        ("last night", "2024-06-11", None),
        ("see you next Friday", "2024-06-14", None),
        ("last Friday", "2024-06-07", None),
        ("last Wednesday", "2024-06-05", None),
        ("last Tues.", "2024-06-11", None),
        ("last weekend", "2024-06-08", "2024-06-09"),
        ("last week", "2024-06-03", "2024-06-09"),
        ("next month", "2024-07-01", "2024-07-31"),
        ("two years ago", "2022-01-01", "2022-12-31"),
        ("3 days ago", "2024-06-09", None),
        ("a couple of months ago", "2024-04-01", "2024-04-30"),
        ("over the past two weeks", "2024-05-29", "2024-06-12"),
        ("last spring", "2024-03-01", "2024-05-31"),
        ("last summer", "2023-06-01", "2023-08-31"),
        ("last winter", "2023-12-01", "2024-02-29"),
        ("last Christmas", "2023-12-25", None),
        ("at Easter 2022", "2022-04-17", None),
        ("last June", "2023-06-01", "2023-06-30"),
        ("in August", "2024-08-01", "2024-08-31"),
        ("in May", "2024-05-01", "2024-05-31"),
        ("March last year", "2023-03-01", "2023-03-31"),
        ("in March 2021", "2021-03-01", "2021-03-31"),
        ("early May, 2020", "2020-05-01", "2020-05-12"),
        ("the last week of May 2023", "2023-05-25", "2023-05-31"),
        ("on 8th of May, 2023", "2023-05-08", None),
        ("May 8, 2023", "2023-05-08", None),
        ("by Sept 3rd", "2024-09-03", None),
        ("2023-05-08", "2023-05-08", None),
        ("in 2019", "2019-01-01", "2019-12-31"),
        ("twenty-five years ago", "1999-01-01", "1999-12-31"),
        ("a fortnight ago", "2024-05-27", "2024-06-02"),
        ("two nights ago", "2024-06-10", None),
        ("a year and a half ago", "2022-12-01", "2022-12-31"),
        ("two Fridays ago", "2024-05-31", None),
        ("three days from now", "2024-06-15", None),
        ("in two months' time", "2024-08-01", "2024-08-31"),
        ("the week before last", "2024-05-27", "2024-06-02"),
        ("on Tuesday last week", "2024-06-04", None),
        ("next week on Friday", "2024-06-21", None),
        ("on Valentine's Day", "2024-02-14", None),
        ("on Boxing Day 2020", "2020-12-26", None),
        ("5.3.2021", "2021-03-05", None),
        ("3 to 7 May 2021", "2021-05-03", "2021-05-07"),
        ("July 3-7", "2024-07-03", "2024-07-07"),
        ("3/14/2021", "2021-03-14", None),
        ("14/3/2021", "2021-03-14", None),
    ],
)
def test_expressions_resolve_to_their_days(text, first, last):
    (period,) = periods.find(text, WEDNESDAY)
    assert (str(period.first), str(period.last)) == (first, last or first)


@pytest.mark.parametrize(
    "text",
    [
        "We may go, but I sat down in the sun",
        "this may work",
        "these 2 may help",
        "they march on and fall over",
        "a gift for June",
        "my last year at school",
        "it cost 2019 dollars",
        "on the 3rd floor",
        "5/3/2021",
        "1.5 years ago",
        "31 February or 2024-13-45",
    ],
)
def test_other_words_are_not_dates(text):
    assert periods.find(text, WEDNESDAY) == []


@pytest.mark.parametrize(
    ("text", "last", "coming"),
    [
        ("on Friday", "7 June 2024", "14 June 2024"),
        ("on the 31st.", "31 May 2024", "31 July 2024"),
        ("over the weekend", "the weekend of 8 June 2024", "the weekend of 15 June 2024"),
    ],
)
def test_what_only_the_tense_can_place_has_both_readings(text, last, coming):
    (period,) = periods.find(text, WEDNESDAY)
    assert list(map(periods.describe, period.either)) == [last, coming]


def test_a_vague_amount_is_rough():
    found = periods.find("a few days ago, about 3 days ago, 3 days ago", WEDNESDAY)
    assert [period.rough for period in found] == [True, True, False]


WORDS = "last next this in on the of 0 29 31 999 2024 may feb winter week years ago 31st İ ß ,"


@given(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=3)).map(" ".join), st.dates())
def test_any_text_on_any_day_gives_ordered_separate_periods(text, today):
    position = 0
    for period in periods.find(text, today):
        assert position <= period.start < period.end <= len(text)
        assert period.first <= period.last
        assert periods.describe(period)
        position = period.end
