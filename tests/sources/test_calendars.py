import time
from datetime import date, datetime, timedelta

import pytest
from dateutil.rrule import rrulestr
from hypothesis import given
from hypothesis import strategies as st

from keepsake.records import Problem, Record
from keepsake.sources.organisers import repeats

BERLIN = "DTSTART;TZID=Europe/Berlin:"
THIS_YEAR = date.today().year


def event(*lines, uid="a", name="VEVENT"):
    return "\r\n".join([f"BEGIN:{name}", f"UID:{uid}", *lines, f"END:{name}"])


def calendar(*parts):
    return "\r\n".join(["BEGIN:VCALENDAR", *parts, "END:VCALENDAR", ""])


def times(records):
    return [record.time.isoformat(" ", "minutes") for record in records]


@pytest.fixture(scope="session")
def read_events(read_file):
    return lambda *parts: read_file("a.ics", calendar(*parts))


def test_an_event_stands_alone(read_events):
    (dinner,) = read_events(
        "X-WR-CALNAME:Family",
        event(
            "SUMMARY:Dinner\\, at last",
            f"{BERLIN}20250503T190000",
            "DURATION:PT2H30M",
            "LOCATION:Café Einstein\\nBerlin",
            "ORGANIZER;CN=Jo:mailto:jo@example.com",
            'ATTENDEE;CN="Reis: Ana";PARTSTAT=ACCEPTED:mailto:ana@example.com',
            "ATTENDEE;PARTSTAT=DECLINED:MAILTO:bo@example.com",
            "BEGIN:VALARM\r\nDESCRIPTION:Reminder\r\nEND:VALARM",
            'DESCRIPTION:Bring <b>wine</b><br><a href="https://example.com/m">menu</a>',
            "CATEGORIES:Food,Friends",
        ),
    )
    assert dinner.text.splitlines() == [
        "Dinner, at last",
        "When: Saturday 3 May 2025, 19:00 to 21:30",
        "Where: Café Einstein, Berlin",
        "Organiser: Jo",
        "With: Reis: Ana",
        "Declined: bo@example.com",
        "Bring wine",
        "menu (https://example.com/m)",
    ]
    assert (dinner.kind, dinner.source_id, dinner.title) == ("event", "a", "Dinner, at last")
    assert (dinner.place, dinner.entities) == ("Café Einstein, Berlin", ("Reis: Ana",))
    assert dinner.tags == ("Food", "Friends", "Family")


@pytest.mark.parametrize(
    ("start", "end", "words"),
    [
        (":20250503", ":20250504", "Saturday 3 May 2025"),
        (":20250503", ":20250508", "3 to 7 May 2025"),
        (":2025-04-30", ":2025-05-03", "30 April to 2 May 2025"),
        (":20241230", ":20250103", "30 December 2024 to 2 January 2025"),
        (":20250503T220000", ":20250504T000000", "Saturday 3 May 2025, 22:00 to 00:00"),
        (":20250503T100000", ":20250503T090000", "Saturday 3 May 2025, 10:00"),
        (
            ";TZID=America/New_York:20250503T220000",
            ";TZID=Europe/Lisbon:20250504T100000",
            "Saturday 3 May 2025, 22:00 to Sunday 4 May 2025, 10:00",
        ),
    ],
)
def test_when_it_is_in_words(read_events, start, end, words):
    assert read_events(event(f"DTSTART{start}", f"DTEND{end}"))[0].text == f"When: {words}"


CUSTOM_ZONE = """BEGIN:VTIMEZONE\nTZID:Ours
BEGIN:STANDARD\nDTSTART:16011028T030000\nRRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10
TZOFFSETFROM:+0200\nTZOFFSETTO:+0100\nEND:STANDARD
BEGIN:DAYLIGHT\nDTSTART:16010325T020000\nRRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3
TZOFFSETFROM:+0100\nTZOFFSETTO:+0200\nEND:DAYLIGHT\nEND:VTIMEZONE"""


@pytest.mark.parametrize(
    "start",
    [
        ";TZID=Europe/Berlin:20250324T003000",
        ';TZID="W. Europe Standard Time":20250324T003000',
        ";TZID=/mozilla.org/20070129_1/Europe/Berlin:20250324T003000",
        ";TZID=Ours:20250324T003000",
        ":20250323T233000Z",
    ],
)
def test_repeats_keep_their_hour_when_the_clocks_change(read_events, start):
    rule = "RRULE:FREQ=WEEKLY;UNTIL=20250406T223000Z"
    weekly = event(f"DTSTART{start}", rule, "EXDATE:20250330T223000Z")
    records = read_events("X-WR-TIMEZONE:Europe/Berlin", weekly, CUSTOM_ZONE)
    assert times(records) == ["2025-03-24 00:30+01:00", "2025-04-07 00:30+02:00"]


def test_an_unknown_or_absurd_zone_leaves_the_wall_clock(read_events):
    zone = CUSTOM_ZONE.replace("YEARLY", "SECONDLY")
    for name in ("Ours", "../../etc", "Europe"):
        records = read_events(zone, event(f"DTSTART;TZID={name}:20250324T003000"))
        assert times(records) == ["2025-03-24 00:30"]


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="The zone cannot be changed here.")
def test_bare_utc_is_shown_on_this_computers_clock(read_events):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "America/New_York")
        time.tzset()
        records = read_events(event("DTSTART:20250504T020000Z"))
    time.tzset()
    assert times(records) == ["2025-05-03 22:00-04:00"]


def test_occurrences_keep_their_ids_when_moved(read_events):
    def weekly(hour):
        return event("SUMMARY:Piano", f"{BERLIN}20250505T{hour}0000", "RRULE:FREQ=WEEKLY;COUNT=3")

    moved = event("SUMMARY:Late", "RECURRENCE-ID:20250512T150000Z", f"{BERLIN}20250513T180000")
    cancelled = event("RECURRENCE-ID:20250519T150000Z", "STATUS:CANCELLED")
    before = [record.source_id for record in read_events(weekly(16))]
    after = read_events(moved, cancelled, weekly(17))
    assert [record.source_id for record in after] == before[:2]
    assert times(after) == ["2025-05-05 17:00+02:00", "2025-05-13 18:00+02:00"]
    assert read_events(moved)[0].source_id == before[1]


def test_exchange_moves_a_whole_day_by_its_midnight(read_events):
    bins = event("DTSTART;VALUE=DATE:20200402", "RRULE:FREQ=WEEKLY;UNTIL=20200415T230000Z")
    moved = event("RECURRENCE-ID;TZID=GMT Standard Time:20200409T000000", "DTSTART:20200410")
    assert [record.time.day for record in read_events(bins, moved)] == [2, 10, 16]


@pytest.mark.parametrize("until", ["0503", "0503T235959Z", "0504T035959Z", "0502T220000Z"])
def test_each_programs_last_whole_day(read_events, until):
    daily = event("DTSTART:20250501", f"RRULE:FREQ=DAILY;UNTIL=2025{until}")
    assert read_events("X-WR-TIMEZONE:Europe/Berlin", daily)[-1].time == datetime(2025, 5, 3)


def test_a_change_from_one_occurrence_onward_and_added_dates(read_events):
    daily = event("DTSTART:20250501T090000", "RRULE:FREQ=DAILY;COUNT=3", "RDATE:20250520")
    later = event("RECURRENCE-ID;RANGE=THISANDFUTURE:20250502T090000", "DTSTART:20250502T110000")
    hours = [(record.time.day, record.time.hour) for record in read_events(daily, later)]
    assert hours == [(1, 9), (2, 11), (3, 11), (20, 11)]


def test_a_shared_id_loses_only_earlier_revisions(read_events):
    parts = [(1, "B"), (0, "A"), (1, "C")]
    events = (event(f"SEQUENCE:{n}", f"SUMMARY:{title}", "DTSTART:20250501") for n, title in parts)
    assert [record.title for record in read_events(*events)] == ["B", "C"]


def test_a_birthday_without_a_year_is_bounded_in_silence(read_events):
    records = read_events(event("DTSTART:16040322", "RRULE:FREQ=YEARLY"))
    assert [record.time.year for record in records] == list(range(2000, THIS_YEAR + 2))


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("FREQ=SECONDLY", "minute or second"),
        ("FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30", "fits no date"),
        ("FREQ=DAILY;INTERVAL=0", "cannot be read"),
        ("FREQ=HOURLY;BYSETPOS=2", "cannot be read"),
        ("FREQ=OFTEN", "cannot be read"),
        ("RSCALE=HEBREW;FREQ=YEARLY", "Gregorian"),
    ],
)
def test_an_absurd_rule_leaves_the_first_time(read_events, rule, cause):
    fault, first = read_events(event("DTSTART:20250501T090000", f"RRULE:{rule}"))
    assert cause in fault.cause
    assert first.time == datetime(2025, 5, 1, 9)


def test_repeats_are_limited_for_an_event_and_for_the_file(read_events, monkeypatch):
    monkeypatch.setattr(repeats, "MAX_REPEATS", 5)
    monkeypatch.setattr(repeats, "MAX_REPEATS_IN_FILE", 10)
    items = read_events(*(event("DTSTART:20250501", "RRULE:FREQ=DAILY", uid=n) for n in "ab"))
    one, all_of_them = (item.cause for item in items if isinstance(item, Problem))
    assert "limit of 5 times" in one
    assert "limit of 10 times" in all_of_them
    assert sum(isinstance(item, Record) for item in items) == 7


def test_bad_entries_leave_the_rest(read_file):
    text = calendar(
        event("DTSTART:20250231"),
        event("DTSTART:20250501", "STATUS:CANCELLED", uid="b"),
        event("SUMMARY:Some day", uid="c"),
        event("SUMMARY:Tax", "DUE:20250531", uid="d", name="VTODO"),
    )
    cut = "BEGIN:VEVENT\nSUMMARY:Last\nDTSTART:20250601"
    bad, cancelled, undated, task, fault, last = read_file("a.ics", text + cut)
    assert (bad.where, bad.cause) == ("line 2", "There is no such date as 20250231.")
    assert (cancelled.skipped, undated.time, last.title) == (True, None, "Last")
    assert task.text == "To do: Tax\nDue: Saturday 31 May 2025"
    assert "cut short" in fault.cause


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r", "\r\r\n", "\n\n"])
def test_it_is_the_same_however_it_was_saved(read_file, encoding, newline):
    text = calendar(event("summary:Ca\r\n fé", f"{BERLIN}20250503T190000"))
    (saved,) = read_file("export.txt", text.replace("\r\n", newline).encode(encoding))
    assert (saved.title, [saved]) == ("Café", read_file("a.ics", text))


def test_a_fold_may_split_a_character_but_other_encodings_are_reported(read_file):
    text = calendar(event("SUMMARY:Café"), event("SUMMARY:Tea", uid="b"))
    folded = text.encode().replace(b"\xc3", b"\xc3\r\n ")
    assert read_file("a.ics", folded)[0].title == "Café"
    fault, tea = read_file("a.ics", text.encode("cp1252"))
    assert ("UTF-8" in fault.cause, tea.title) == (True, "Tea")


def test_a_long_agenda_is_whole_only_the_first_time(read_events):
    agenda = "DESCRIPTION:" + "item " * 1000 + "last"
    first, second = read_events(event("DTSTART:20250501", "RRULE:FREQ=DAILY;COUNT=2", agenda))
    assert (first.text[-4:], second.text[-1]) == ("last", "…")


def test_an_embedded_file_is_read_once(read_events):
    attached = "ATTACH;ENCODING=BASE64;X-FILENAME=agenda.txt:QnVkZ2V0"
    records = read_events(event("DTSTART:20250501", "RRULE:FREQ=DAILY;COUNT=2", attached))
    assert [record.text for record in records].count("Budget") == 1


@given(
    st.dates(date(1990, 1, 1), date(2025, 1, 1)),
    st.sampled_from(
        [
            "DAILY;INTERVAL=11",
            "WEEKLY;INTERVAL=2;BYDAY=TU,SU;WKST=SU",
            "MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1",
            "MONTHLY;BYMONTHDAY=29",
            "YEARLY;BYWEEKNO=1,53;BYDAY=MO",
        ]
    ),
)
def test_repeats_are_those_of_the_rule_itself(day, rule):
    start, rule = (
        datetime(day.year, day.month, day.day) + timedelta(hours=9),
        f"FREQ={rule};COUNT=8",
    )
    assert list(repeats.Repeater().times(rule, start, None)) == list(rrulestr(rule, dtstart=start))


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["DTSTART", "DTEND", "DURATION", "RDATE", "EXDATE", "RECURRENCE-ID"]),
            st.sampled_from(["", ";TZID=Asia/Tokyo", ';TZID="']),
            st.sampled_from(
                ["20250501", "20250502T090000", "20250503T090000Z", "99991231T235959Z", "PT1H", "x"]
            ),
        )
    )
)
def test_no_mixture_of_times_harms_the_next_event(read_events, lines):
    odd = event("RRULE:FREQ=DAILY;COUNT=3", *(f"{n}{p}:{value}" for n, p, value in lines))
    assert read_events(odd, event("SUMMARY:Next", uid="b"))[-1].title == "Next"
