from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.sources.file import Unreadable
from keepsake.sources.times import AmbiguousDate, date_order, on_this_clock, parse_time

times = st.datetimes(datetime(1900, 1, 1), datetime(2099, 1, 1))


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        ("2023-05-08 13:56", "2023-05-08T13:56:00"),
        ("2023-05-08T13:56:40Z", "2023-05-08T13:56:40+00:00"),
        ("2023-05-08 13:56:40 UTC", "2023-05-08T13:56:40+00:00"),
        ("2023/5/8", "2023-05-08T00:00:00"),
        ("202305081356", "2023-05-08T13:56:00"),
        ("May 8th, 2023 at 3pm", "2023-05-08T15:00:00"),
        ("8 May 2023 13:56 CST", "2023-05-08T13:56:00"),
        ("08-May-23", "2023-05-08T00:00:00"),
        ("Mon May 08 2023 13:56:40 GMT+0200 (Central European Time)", "2023-05-08T13:56:40+02:00"),
        ("13/05/2023", "2023-05-13T00:00:00"),
        ("5/13/23", "2023-05-13T00:00:00"),
        ("05.05.2023", "2023-05-05T00:00:00"),
    ],
)
def test_spellings(spelling, expected):
    assert parse_time(spelling).isoformat() == expected


@pytest.mark.parametrize("spelling", ["1683554200", "1683554200.0", "1683554200000"])
def test_epoch_times_are_shown_on_this_computers_clock(spelling):
    assert parse_time(spelling) == datetime.fromtimestamp(1683554200).astimezone()


@pytest.mark.parametrize("spelling", ["03/04/2023", "3.4.2023 10:00", "23-05-13"])
def test_ambiguous_dates_name_the_value_and_the_fix(spelling):
    with pytest.raises(AmbiguousDate, match=f"{spelling}.* or .*year first"):
        parse_time(spelling)


@pytest.mark.parametrize(
    "spelling", ["soon", "May 2023", "8 May", "13:56", "2023", "45054", "2023-02-30", "2023-13-05"]
)
def test_incomplete_and_impossible_dates_are_refused(spelling):
    with pytest.raises(Unreadable, match=spelling):
        parse_time(spelling)


@given(times, st.sampled_from(["%Y-%m-%d", "%Y.%m.%d", "%Y%m%d", "%d %B %Y", "%a, %b %d, %Y"]))
def test_clear_spellings_come_back(time, layout):
    assert parse_time(time.strftime(layout)).date() == time.date()


@given(times, st.sampled_from(["%d/%m/%Y", "%m/%d/%Y"]))
def test_day_and_month_are_never_guessed(time, layout):
    if time.day > 12 or time.day == time.month:
        assert parse_time(time.strftime(layout)).date() == time.date()
    else:
        with pytest.raises(AmbiguousDate):
            parse_time(time.strftime(layout))


@given(times, st.sampled_from(["%H:%M:%S", "%I:%M:%S %p", "%I:%M:%S%p", "at %H:%M:%S"]))
def test_a_given_order_settles_the_day(time, clock):
    expected = time.replace(microsecond=0)
    assert parse_time(time.strftime(f"%d.%m.%Y {clock}"), "day-first") == expected
    assert parse_time(time.strftime(f"%a %m/%d/%Y, {clock}"), "month-first") == expected


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        ("3/4/23", "2023-04-03T00:00:00"),
        ("3/4/68 9:05", "1968-04-03T09:05:00"),
        ("3. 4. 2023", "2023-04-03T00:00:00"),
        ("03/04/2023 10:00 +0200", "2023-04-03T10:00:00+02:00"),
        ("05/13/2023", "2023-05-13T00:00:00"),
        ("2023-03-04", "2023-03-04T00:00:00"),
    ],
)
def test_day_first_spellings(spelling, expected):
    assert parse_time(spelling, "day-first").isoformat() == expected


@pytest.mark.parametrize(
    ("spellings", "order"),
    [
        (["03/04/2023", "", "13/04/2023"], "day-first"),
        (["3/4/23 10:00", "3/14/23 10:00"], "month-first"),
        (["08.05.23", "13.05.23"], "day-first"),
        (["03/04/2023", "04/04/2023"], None),
        (["13/04/2023", "04/13/2023"], None),
        (["23-05-08", "23-05-09"], None),
        ([], None),
    ],
)
def test_the_order_that_dates_show(spellings, order):
    assert date_order(spellings) == order


def test_only_a_utc_time_of_day_moves_to_this_clock():
    noon = datetime(2023, 5, 8, 12, tzinfo=UTC)
    assert on_this_clock(noon).isoformat() == noon.astimezone().isoformat()
    for spelling in [
        "2023-05-08T00:00:00+00:00",
        "2023-05-08T12:00:00+05:45",
        "2023-05-08T12:00:00",
    ]:
        assert on_this_clock(parse_time(spelling)).isoformat() == spelling
