from datetime import datetime

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from keepsake.recall.layout import Layout

FILLER = [f"Routine note {number} about the garden and the weather." for number in range(40)]


@pytest.fixture
def fill(vault, jsonl):
    def fill(*records):
        vault.import_paths(jsonl(*FILLER, *records), defer=["vectors"])

    return fill


def top(vault, query, **options):
    return vault.search(query, 1, **options)[0].memory


def said(author, minute, text):
    time = f"2024-05-01T10:{minute:02}"
    return {"kind": "message", "thread": "t", "author": author, "time": time, "text": text}


@pytest.mark.parametrize("depth", [{"words": True}, {}, {"deep": True}])
@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("INV-20431", "Invoice INV-20431 is paid."),
        ("zurich cafe", "Ein Café in Zürich."),
        ("Crème", "creme brulee for dessert"),
        ("Cre\u0300me", "creme brulee for dessert"),
        ("Lodz strasse", "Łódź, Hauptstraße oder Straße"),
        ("北京", "明天去北京开会"),
        ("猫", "うちの猫はかわいい"),
        ("ПРИВЕТ", "привет из Риги"),
        ("dentsit", "The dentist is on Elm Road."),
        ('what\'s "up" AND NOT (llama*):', "The llama got out."),
        ("The Who", "Saw The Who live."),
    ],
)
def test_everyday_queries_find_their_memory(vault, fill, query, text, depth):
    fill("Invoice INV-20413 is open.", "20431 steps today", "上海很大", text)
    assert top(vault, query, **depth).text == text


@pytest.mark.parametrize(
    "typed", ["ad", "adop", "adopti", "adoption", "adoption a", "adoption pay"]
)
def test_a_word_is_found_while_it_is_being_typed(vault, fill, typed):
    fill("The adoption payment went through.")
    assert vault.memories.find(typed)[0].passage == "The adoption payment went through."


def test_typing_narrows_the_list_and_nonsense_empties_it(vault, fill):
    fill("red kayak", "red scarf")
    counts = [len(vault.memories.find(text)) for text in ("red", "red kay", "qqqzzz", "?!", "")]
    assert counts == [2, 1, 0, 0, 0]


def test_the_end_of_a_long_text_is_found_and_pointed_at(vault, fill):
    fill("The tenant shall keep the flat tidy. " * 500 + "The stopcock is in the cellar.")
    hits = vault.search("stopcock")
    assert hits[0].passage.endswith("The stopcock is in the cellar.")
    assert hits[0].start > 17_000
    assert len({hit.memory.id for hit in hits}) == len(hits)


def test_a_reply_is_found_through_the_turn_before_it(vault, fill):
    fill(said("Al", 0, "What is the alarm code?"), said("Bo", 1, "7731 then the green button"))
    assert "7731 then the green button" in [hit.passage for hit in vault.search("alarm code", 2)]


def test_the_named_author_comes_first(vault, fill):
    fill(*(said(name, 9 * n, "I started pottery classes.") for n, name in enumerate(["Al", "Bo"])))
    assert [top(vault, f"What classes did {n} start?").author for n in ("Al", "Bo")] == ["Al", "Bo"]


@pytest.mark.parametrize(
    ("query", "day"),
    [
        ("haircut in August", "2022-08-10"),
        ("haircut last spring", "2024-04-02"),
        ("haircut two years ago", "2022-08-10"),
        ("haircut before 2023", "2022-08-10"),
        ("haircut last weekend", "2024-06-08"),
        ("haircut between January and March 2023", "2023-02-01"),
        ("haircut last Christmas", "2023-12-25"),
        ("first haircut", "2022-08-10"),
        ("latest haircut", "2024-06-08"),
    ],
)
def test_the_time_in_a_question_picks_among_like_memories(vault, fill, query, day):
    days = ["2023-02-01", "2022-08-10", "2024-06-08", "2023-12-25", "2024-04-02"]
    fill(*({"time": day, "text": "I had a haircut."} for day in days))
    assert str(top(vault, query, now=datetime(2024, 6, 12)).time.date()) == day


def test_a_memory_is_found_by_the_day_it_speaks_of(vault, fill):
    fill(
        *({"time": f"2024-0{month}-01", "text": "Went sailing 20 days ago."} for month in (3, 5, 7))
    )
    assert top(vault, "sailing on 11 April 2024").time.month == 5


def test_a_pin_breaks_a_tie(vault, fill):
    fill("spare key under the pot", "spare key under the mat")
    second = vault.search("spare key")[1].memory
    vault.memories.pin(second.id)
    assert top(vault, "spare key").id == second.id


def test_a_layout_that_caught_up_equals_one_built_afresh(vault, fill):
    fill(*(said("Al", minute, f"turn {minute}") for minute in range(6)))
    with vault._database.read() as sql:
        earlier = Layout(sql)
    ids = vault.memories.ids()
    vault.memories.edit(ids[1], text="long " * 400, time=datetime(2024, 5, 1, 9, 59))
    vault.memories.trash(ids[3])
    vault.remember("new")
    with vault._database.read() as sql:
        caught_up, fresh = Layout(sql, earlier), Layout(sql)
    for name in ("owner", "live", "before", "after", "length", "traits", "first_passage", "turn"):
        assert np.array_equal(getattr(caught_up, name), getattr(fresh, name)), name


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    query=st.text(st.characters(), max_size=40) | st.sampled_from(["the " * 999, "in 2099", "\0"])
)
def test_any_query_gives_distinct_memories_in_order(vault, fill, query):
    if not vault.memories.count():
        fill("北京 café", said("Al", 0, "hi"))
    for hits in (vault.search(query, deep=True), vault.memories.find(query)):
        assert len({hit.memory.id for hit in hits}) == len(hits)
        assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


@pytest.mark.real_model
@pytest.mark.parametrize("deep", [False, True])
def test_meaning_finds_what_shares_no_word_with_the_question(real_vault, jsonl, deep):
    real_vault.import_paths(jsonl(*FILLER, "Our spaniel is named Biscuit.", "The car needs tyres."))
    assert "Biscuit" in top(real_vault, "what do we call the dog", deep=deep).text


@pytest.mark.parametrize(("side", "year"), [("before", 2019), ("after", 2023)])
def test_an_event_can_stand_for_a_date(vault, fill, side, year):
    visits = ({"time": f"{year}-03-01", "text": "Saw my dentist."} for year in (2019, 2023))
    fill(*visits, {"time": "2021-06-01", "text": "The move is done."})
    dentists = [
        h for h in vault.search(f"Who was my dentist {side} the move?") if "Saw" in h.passage
    ]
    assert dentists[0].memory.time.year == year


def test_a_memory_that_awaits_its_vector_is_still_found(vault, fill, jsonl):
    fill()
    vault.index()
    late = [f"Another line {number}." for number in range(300)]
    vault.import_paths(jsonl(*late, "The narwhal skeleton.", name="late.jsonl"), defer=["vectors"])
    assert "narwhal" in top(vault, "Where was the narwhal shown?").text
    assert vault.unindexed() == 301
