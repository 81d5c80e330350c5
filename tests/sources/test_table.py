import csv
import io
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from keepsake.records import Problem, Record
from keepsake.sources.documents import table
from keepsake.sources.documents.table import reader, rows
from keepsake.sources.file import in_memory

STATEMENT = [
    ["Date", "Payee", "Amount", "City"],
    ["08.05.2023", "Café Lisboa", "-4,50", "Lisbon"],
    ["13.05.2023", "Ferry; return", "-18,00", ""],
]
UNDECIDED = "Date,Payee\n03/04/2023,Café\n03/04/2023,Café\n05/05/2023,Ferry\n"


def written(cells=STATEMENT, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(cells)
    return text.getvalue()


def records(items):
    return [item for item in items if isinstance(item, Record)]


def days(items):
    return [record.time and record.time.date().isoformat() for record in records(items)]


def answered(text, order):
    return list(table.read(replace(in_memory("a.csv", text.encode()), date_order=order)))


def test_each_row_stands_alone(read_file):
    coffee, ferry = read_file("bank.csv", written())
    assert coffee.text == "Date: 08.05.2023\nPayee: Café Lisboa\nAmount: -4,50\nCity: Lisbon"
    assert (coffee.kind, coffee.author, coffee.time) == ("document", None, datetime(2023, 5, 8))
    assert (coffee.title, coffee.place, ferry.place) == ("Café Lisboa", "Lisbon", None)


SAVED = {
    "semicolons": written(delimiter=";"),
    "tabs": written(delimiter="\t"),
    "bars": written(delimiter="|"),
    "quoted": written(quoting=csv.QUOTE_ALL),
    "old Mac": written(lineterminator="\r"),
    "BOM": written(quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "UTF-16": written(delimiter="\t").encode("utf-16"),
    "sep line": ("sep=^\r\n" + written(delimiter="^")).encode("utf-8-sig"),
    "sep line in UTF-16": ("sep=\t\r\n" + written(delimiter="\t")).encode("utf-16"),
    "empty rows": written([[], STATEMENT[0], [" "], STATEMENT[1], [""] * 4, STATEMENT[2]]),
    "empty column": written([[*row, ""] for row in STATEMENT]),
    "repeated header": written([*STATEMENT[:2], *STATEMENT[::2]]),
}


@pytest.mark.parametrize("form", SAVED)
def test_however_it_was_saved(read_file, form):
    assert read_file("bank.csv", SAVED[form]) == read_file("bank.csv", written())


@pytest.mark.parametrize(
    "above", ["Statement, May\n\n", "May;;;\nName;Ana\nFrom;1.5.2023;To;31.5."]
)
def test_rows_above_the_header_are_left_out_with_a_word(read_file, above):
    *found, notice = read_file("bank.csv", f"{above}\n{written(delimiter=';')}")
    assert found == read_file("bank.csv", written())
    assert (notice.skipped, notice.where) == (True, "line 1")


def test_no_header(read_file):
    found = read_file("bank.csv", "08.05.2023;-4,50\n13.05.2023;-18,00\n")
    assert [record.text for record in found] == ["08.05.2023 | -4,50", "13.05.2023 | -18,00"]
    assert days(found) == ["2023-05-08", "2023-05-13"]
    assert len(read_file("list.csv", "Milk\nEggs\n")) == 2
    assert len(read_file("books.csv", "Emma,Austen\nPersuasion,Austen\n")) == 2


def test_a_header_in_any_language(read_file):
    [record] = read_file("a.csv", "Päivä;Saaja;Määrä\n13.5.2023;Kahvila;4,50")
    assert record.text == "Päivä: 13.5.2023\nSaaja: Kahvila\nMäärä: 4,50"
    assert record.time == datetime(2023, 5, 13)


def test_excels_text_is_a_table_but_a_note_with_tabs_is_not(read_file):
    assert len(read_file("bank.txt", SAVED["UTF-16"])) == 2
    assert [note.kind for note in read_file("a.txt", "Name\tDate\nAsk Jo\nAnd Ana\n")] == ["note"]


def test_messages(read_file):
    text = 'Chat,Date,Time,Sender,Message\nFamily,2023-05-08,1:56 PM,Ana,"Nine,\nsharp"'
    [message] = read_file("sms.csv", text)
    assert (message.kind, message.author, message.thread) == ("message", "Ana", "Family")
    assert message.time == datetime(2023, 5, 8, 13, 56)
    assert message.text.startswith("Nine,\nsharp\nChat: Family")


def test_a_reading_list(read_file):
    found = read_file(
        "books.csv",
        "Title,Author,Date Published,Date Added,Date Read,Tags\n"
        'Emma,Jane Austen,1815/12/23,2020/01/02,2021/03/04,"classic, funny"\n'
        "Dune,Frank Herbert,1965/08/01,2022/05/06,,\n",
    )
    assert days(found) == ["2021-03-04", "2022-05-06"]
    assert (found[0].title, found[0].author, found[0].tags) == ("Emma", None, ("classic", "funny"))


def test_a_workouts_time_is_how_long_it_took(read_file):
    [run] = read_file("runs.csv", "Date,Distance (km),Time\n2023-05-08,4.2,23:10")
    assert (run.time, run.title) == (datetime(2023, 5, 8), "runs")


def test_contacts(read_file):
    text = "Birthday,Last Name,First Name,E-mail 1 - Value\n1990-05-08,Ruiz,Ana,ana@example.org"
    [contact] = read_file("contacts.csv", text)
    assert (contact.kind, contact.title, contact.time) == ("contact", "Ana Ruiz", None)


def test_passwords_are_left_out(read_file):
    record, notice = read_file("a.csv", "name,url,login_password\nBank,bank.example,hunter2")
    assert (record.text, notice.skipped) == ("name: Bank\nurl: bank.example", True)


@pytest.mark.parametrize(
    "text",
    [
        "startTime (UTC),Steps\n2023-05-08 13:56,9",
        "created_at,Steps\n2023-05-08T13:56Z,9",
        "Timestamp,Steps\n1683554160,9",
    ],
)
def test_utc_is_shown_on_this_computers_clock(read_file, text):
    expected = datetime(2023, 5, 8, 13, 56, tzinfo=UTC).astimezone()
    assert read_file("a.csv", text)[0].time.isoformat() == expected.isoformat()


def test_the_last_row_can_settle_the_order(read_file):
    found = read_file("a.csv", "Date,Payee\n" + "03/04/2023,Café\n" * 5000 + "3/14/2023,Ferry")
    assert set(days(found)) == {"2023-03-04", "2023-03-14"}


def test_an_order_that_cannot_be_told_is_asked_once(read_file):
    *found, question = read_file("a.csv", UNDECIDED)
    assert days(found) == [None, None, "2023-05-05"]
    assert question.needs_date_order
    assert "2 rows" in question.cause
    assert question.cause.endswith("'03/04/2023' could be 2023-03-04 or 2023-04-03.")


def test_the_answer_dates_the_same_rows():
    asked, day_first = records(answered(UNDECIDED, None)), answered(UNDECIDED, "day-first")
    assert days(day_first)[0] == "2023-04-03"
    assert days(answered(UNDECIDED, "month-first"))[0] == "2023-03-04"
    assert [replace(r, time=None) for r in asked] == [replace(r, time=None) for r in day_first]
    assert len({record.fingerprint for record in asked}) == 3


def test_what_a_column_shows_outweighs_the_answer():
    assert days(answered(written(), "month-first")) == ["2023-05-08", "2023-05-13"]


def test_bad_dates_are_reported_once_and_their_rows_kept(read_file):
    *found, problem = read_file("a.csv", "Date,Payee\nPending,A\n45054,B\n45055,C\n")
    assert days(found) == [None] * 3
    assert (problem.where, problem.needs_date_order) == ("line 3", False)
    assert "2 rows were imported without a date. '45054'" in problem.cause


def test_an_unclosed_quote_swallows_nothing(read_file):
    *found, problem = read_file("a.csv", 'Title,Rating\n"Emma,4\nDune,5\n12" Singles,3\nUlysses,2')
    assert [record.title for record in found] == ['"Emma', "Dune", '12" Singles', "Ulysses"]
    assert problem.where == "line 2"


def test_cells_beyond_the_header_are_kept(read_file):
    found = read_file("a.csv", "Title,Notes\nEmma\nDune,long,but good\n")
    assert [record.text for record in found] == [
        "Title: Emma",
        "Title: Dune\nNotes: long\nbut good",
    ]


def test_other_encodings_are_not_guessed(read_file):
    ferry, problem = read_file("bank.csv", written().encode("cp1252"))
    assert ferry == read_file("bank.csv", written())[1]
    assert (problem.where, "CSV UTF-8" in problem.cause) == ("line 2", True)
    assert "CSV UTF-8" in read_file("a.csv", "Päivä,Saaja\n1,2".encode("cp1252"))[0].cause


@pytest.mark.parametrize("text", ["Date,Payee\n", ",,\n \n"])
def test_a_table_without_rows_is_skipped(read_file, text):
    assert [item.skipped for item in read_file("a.csv", text)] == [True]


def test_limits_keep_what_came_before(read_file, monkeypatch):
    monkeypatch.setattr(rows, "MAX_LINE_CHARACTERS", 100)
    *found, problem = read_file("a.csv", written() + "x" * 200)
    assert (len(found), "Line 4 is longer" in problem.cause) == (2, True)
    monkeypatch.setattr(reader, "MAX_ROWS", 1)
    *found, problem = read_file("a.csv", written())
    assert (len(found), "limit of 1 rows" in problem.cause) == (1, True)


def test_rows_are_streamed_and_the_stream_stays_open():
    file = in_memory("a.csv", b"Date,Steps\n" + b"2023-05-08,9000\n" * 100_000)
    items = table.read(file)
    next(items)
    items.close()
    assert file.stream.tell() < file.size / 10


cells = st.text('aé,;|\t"\n 1', min_size=1).map(lambda cell: f"x{cell}x")


@settings(max_examples=60)
@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_cells_come_back(read_file, pairs, separator):
    found = read_file("a.csv", written([("Title", "Notes"), *pairs], delimiter=separator))
    assert [record.text for record in found] == [f"Title: {a}\nNotes: {b}" for a, b in pairs]


@settings(max_examples=100)
@given(st.lists(st.sampled_from([*',;"\n\r\0 a', "Date", "Text", "1/2/2023", "sep=", "9:00"])))
def test_nothing_is_called_damaged(read_file, pieces):
    problems = [item for item in read_file("a.csv", "".join(pieces)) if isinstance(item, Problem)]
    assert not any("damaged" in problem.cause for problem in problems)


def test_a_large_number_is_no_unix_time(read_file):
    assert read_file("a.csv", "Name,Sent\nLaptop,1683554160")[0].time is None
