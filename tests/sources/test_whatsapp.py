import zipfile
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.records import Problem, Record
from keepsake.sources import read
from keepsake.sources.chats import whatsapp
from keepsake.sources.file import in_memory

NAME = "WhatsApp Chat with Ana.txt"
MARK = "\u200e"


def android(*bodies):
    return "".join(f"25/09/2023, 15:04 - {body}\n" for body in bodies)


def on(*dates):
    return "".join(f"{date}, 10:00 - Ana: hello\n" for date in dates)


def days(items):
    return [r.time and r.time.date().isoformat() for r in items if isinstance(r, Record)]


@pytest.mark.parametrize(
    "start",
    [
        "9/25/23, 3:04\u202fPM - ",
        "25/9/2023, 3:04 p.\xa0m. - ",
        "25.09.23, 3:04 nachm. - ",
        "25/09/2023 3:04 da tarde - ",
        "25/09/2023 à 15:04 - ",
        "25.9.2023 klo 15.04 - ",
        "25/09/23 15.04 - ",
        "25/09/23,\xa015:04\xa0-\xa0",
        "25.09.23 г., 15:04 ч. - ",
        "2023-09-25, 3:04 p.m. - ",
        "2023-09-25 15 h 04 - ",
        "2023. 09. 25. 15:04 - ",
        "2023/9/25 下午3:04 - ",
        "23. 9. 25. 오후 3:04 - ",
        "\u200f٢٥\u200f/٩\u200f/٢٠٢٣، ٣:٠٤ م - ",
        "25/9/66 15:04 - ",
        "15:04, 25/9/2023 - ",
        "[25.09.23, 15:04:00] ",
        "[25/9/2566 15:04:00] ",
        "[9/25/23, 3:04:00\u202fPM] ",
        "25/09/2023 15:04:00: ",
    ],
)
def test_locales(read_file, start):
    [record] = read_file(NAME, f"{start}Ana: see you at 9: ok?\n")
    assert (record.kind, record.thread, record.author) == ("message", "Ana", "Ana")
    assert (record.time, record.text) == (datetime(2023, 9, 25, 15, 4), "see you at 9: ok?")


@pytest.mark.parametrize(
    ("clock", "hour"),
    [("12:05 AM", 0), ("12:05 PM", 12), ("23:05 PM", 23), ("2:05 nachts", 2), ("晚上11:05", 23)],
)
def test_parts_of_the_day(read_file, clock, hour):
    assert read_file(NAME, f"25/9/23, {clock} - Ana: hi")[0].time.hour == hour


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_as_people_save_it(read_file, encoding, newline):
    chat = android("Zoë: one\n\ntwo", "Ana: three")
    saved = f"\n{chat}\n".replace("\n", newline).encode(encoding)
    assert read_file("holiday.txt", saved) == read_file("holiday.txt", chat)


def test_a_title_is_left_out_aloud(read_file):
    notice, *records = read_file("a.txt", "Our chat\n\n" + android("Ana: one", "Jo: two"))
    assert notice.skipped
    assert [record.text for record in records] == ["one", "two"]


def test_android_placeholders_make_no_memories(read_file):
    chat = android(
        "Ana: <Media omitted>",
        "Ana: <Médias omis>",
        "Ana: This message was deleted",
        "Ana:",
        "Ana: <Media omitted>\nthe view",
        "Ana: IMG-20230925-WA0001.jpg (bifogad fil)\nour room",
        "Ana: lease.pdf (file attached)",
        "Ana: at ten <This message was edited>",
        "Ana: <sigh>",
        "Ana: look at example.com (not now)",
    )
    assert [record.text for record in read_file(NAME, chat)] == [
        "the view",
        "our room\nIMG-20230925-WA0001.jpg",
        "lease.pdf",
        "at ten",
        "<sigh>",
        "look at example.com (not now)",
    ]


def test_notices_are_memories_with_no_author(read_file):
    created = 'Ana created group "Lisbon: the return"'
    start = f"[25/09/2023, 15:04:05] Ana: {MARK}"
    lines = ["Videopuhelu, 5 min", "Ana left", "This message was deleted.", "image omitted"]
    records = [
        *read_file(NAME, android(created, "Ana: Missed voice call")),
        *read_file("_chat.txt", "".join(f"{start}{line}\n" for line in lines)),
    ]
    texts = [created, "Missed voice call (Ana)", "Videopuhelu, 5 min (Ana)", "Ana left"]
    assert [(r.text, r.author) for r in records] == [(text, None) for text in texts]
    assert days(records) == ["2023-09-25"] * 4


def test_an_iphones_own_wording_is_known_in_any_language(read_file):
    start = "[25/09/2023, 15:04:05] Ana: "
    lines = [
        f"{MARK}{start}{MARK}kuva jätetty pois",
        f"{MARK}{start}our room {MARK}kuva jätetty pois",
        f"{MARK}{start}{MARK}<liite: 00000012-PHOTO.jpg>",
        f"{start}at ten {MARK}<Viestiä muokattiin>",
        f"{start}{MARK}KYSELY:\nWhere?\n{MARK}Porto (1)",
        f"{start}{MARK}Sijainti: https://maps.google.com/?q=41.1496,-8.6109",
    ]
    *records, location = read_file("_chat.txt", "\r\n".join(lines))
    texts = ["our room", "00000012-PHOTO.jpg", "at ten", "KYSELY:\nWhere?\nPorto (1)"]
    assert [record.text for record in records] == texts
    assert location.position == (41.1496, -8.6109)
    assert location.place.endswith("Portugal")


@pytest.mark.parametrize(
    ("line", "author"),
    [
        ("Ana :): hi", "Ana :)"),
        ('Jo "JJ" Smith: hi', 'Jo "JJ" Smith'),
        ("Tom 6'2\": hi", "Tom 6'2\""),
        ("~\u202fRui: hi", "Rui"),
        ("\u202a+351 912 345\u202c: hi", "+351 912 345"),
        ("小明:hi", "小明"),
        ("me: hi", "“me”"),
    ],
)
def test_senders(read_file, line, author):
    [record] = read_file(NAME, android(line))
    assert (record.author, record.text) == (author, "hi")


def test_lines_pasted_in_another_layout_stay_in_their_message(read_file):
    pasted = "she said\n[1/2/20, 10:00] Rui: no"
    assert [record.text for record in read_file(NAME, android(f"Ana: {pasted}"))] == [pasted]


@pytest.mark.parametrize(
    ("dates", "first"),
    [
        (["3/4/21", "13/4/21"], "2021-04-03"),
        (["3/4/21", "3/13/21"], "2021-03-04"),
        (["12/3/21", "1/4/21"], "2021-03-12"),
        (["3/12/21", "4/1/21"], "2021-03-12"),
        (["5/5/21"], "2021-05-05"),
        (["21/03/04", "21/03/05"], "2021-03-04"),
        (["23/09/25", "23/09/26", "23/10/12"], "2023-09-25"),
        (["23/09/21", "23/09/22", "23/09/23"], "2021-09-23"),
        (["14/03/21", "15/02/21"], "2021-03-14"),
        (["3/4/21", "2021-03-20", "2020-01-01"], "2021-03-04"),
        (["3/4/21", "4/20/20", *(f"{day}/4/21" for day in range(13, 30))], "2021-04-03"),
    ],
)
def test_order_from_the_evidence(read_file, dates, first):
    items = read_file(NAME, on(*dates))
    assert len(days(items)) == len(items) == len(dates)
    assert days(items)[0] == first


@pytest.mark.parametrize("others", [[], ["12/10/20"], ["11/8/20"], ["13/9/20", "9/14/20"]])
def test_an_order_that_cannot_be_told_is_asked_for(read_file, others):
    first, *_, problem = read_file(NAME, on("12/9/20", *others))
    assert (first.text, first.time) == ("hello", None)
    assert problem.needs_date_order
    assert problem.cause.startswith("12/9/20 could be 12 September or 9 December")


def test_a_stray_line_that_nothing_settles_is_listed_but_is_no_error(read_file):
    *_, stray, problem = read_file(NAME, on(*["2020-05-01"] * 20, "3/4/2021"))
    assert (stray.time, problem.skipped, problem.needs_date_order) == (None, True, True)


def test_the_persons_answer_settles_only_what_is_in_doubt(tmp_path):
    path = tmp_path / NAME
    path.write_text(on("12/9/20"))
    assert days(read(path, date_order="day-first")) == ["2020-09-12"]
    assert days(read(path, date_order="month-first")) == ["2020-12-09"]
    path.write_text(on("12/9/20", "13/9/20"))
    assert days(read(path, date_order="month-first")) == ["2020-09-12", "2020-09-13"]


def test_unreadable_times_are_reported_and_the_messages_kept(read_file):
    chat = on("31/02/2021") + "25/09/2023, 3:04 xyz - Ana: hi\n"
    *records, date, clock = read_file(NAME, chat)
    assert [record.time for record in records] == [None, datetime(2023, 9, 25)]
    assert "31/02/2021" in date.cause
    assert "3:04 xyz" in clock.cause


def test_fingerprints_tell_repeats_apart_and_survive_another_export(read_file):
    def fingerprints(name, chat):
        return [r.fingerprint for r in read_file(name, chat) if isinstance(r, Record)]

    one = fingerprints(NAME, "12/9/20, 15:04 - Ana: ok\n" * 2 + "12/9/20, 15:04 - Jo: ok\n")
    assert len(set(one)) == 3
    assert fingerprints("_chat.txt", "[9/12/2020, 3:04:59 PM] Ana: ok\n" * 2) == one[:2]
    assert fingerprints("_chat.txt", "[2020-09-12 15:04:01] Jo: ok\n") == one[2:]


def test_an_iphones_chat_is_named_by_its_zip(tmp_path):
    path = tmp_path / "WhatsApp Chat - Book club (2).zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("_chat.txt", "[25/09/2023, 15:04:05] Ana: hi")
    assert [record.thread for record in read(path)] == ["Book club"]


@pytest.mark.parametrize(
    "text",
    [
        "[2023-09-25 15:04:05] INFO: started\n[2023-09-25 15:04:06] ERROR: stopped\n",
        "25/09/2023 10:00 - 11:00 Dentist: bring card\n26/09/2023 10:00 - 12:00 Gym: legs\n",
        android("went swimming", "Lunch: soup", "read all evening"),
    ],
)
def test_logs_and_diaries_are_not_chats(text):
    assert not whatsapp.recognises(in_memory("a.txt", text.encode()))


@given(
    st.lists(st.datetimes(datetime(2010, 1, 1), datetime(2025, 1, 1)), min_size=1, max_size=6),
    st.sampled_from(["%d/%m/%Y, %H:%M - ", "%m/%d/%y, %I:%M %p - ", "[%d.%m.%y, %H:%M:00] "]),
)
def test_a_time_is_right_or_asked_for(read_file, times, layout):
    times = sorted(time.replace(second=0, microsecond=0) for time in times)
    items = read_file(NAME, "".join(f"{time:{layout}}Ana: hi\n" for time in times))
    asked = isinstance(items[-1], Problem) and items.pop().needs_date_order
    for record, time in zip(items, times, strict=True):
        assert record.time == time or (asked and record.time is None)


@given(st.text(f'0129/.:,- \n[]<>()"aAP{MARK}'))
def test_no_text_breaks_the_reader(read_file, text):
    items = read_file(NAME, android("Ana: hi", f"Ana: {text}") + text)
    assert items[0].text == "hi"
    assert not any("damaged" in item.cause for item in items if isinstance(item, Problem))
