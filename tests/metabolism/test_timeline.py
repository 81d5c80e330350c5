from dataclasses import replace
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from keepsake.knowledge.timeline import Claim, spells
from tests.metabolism.lives import HOMES, day, days


def claim(number, value, stance="holds", direct=False):
    when = None if number is None else day(number)
    return Claim(0, value, f"{stance} {value}", stance, when, number or 0, direct)


stances = st.sampled_from(["holds", "begins", "doubted", "ends"])
values = st.sampled_from([*HOMES, "North Leeds"])
histories = st.lists(
    st.builds(claim, days | st.none(), values, stances, st.booleans()), max_size=10, unique=True
)
many_examples = settings(max_examples=200)


def current(claims):
    return [spell.value for spell in spells(claims, many=False) if spell.status == "current"]


@given(histories, st.booleans(), st.data())
def test_the_same_claims_give_the_same_timeline_in_any_order(claims, many, data):
    assert spells(data.draw(st.permutations(claims)), many) == spells(claims, many)


@many_examples
@given(histories)
def test_one_value_holds_at_a_time(claims):
    held = [s for s in spells(claims, many=False) if s.status != "minority" and s.valid_from]
    spans = sorted((spell.valid_from, spell.valid_to or day(9999)) for spell in held)
    assert len(current(claims)) <= 1
    assert all(first <= last for first, last in spans)
    assert all(earlier[1] <= later[0] for earlier, later in pairwise(spans))


@many_examples
@given(histories, st.booleans())
def test_every_claim_to_a_value_is_kept_once(claims, many):
    kept = [one for spell in spells(claims, many) for one in spell.claims]
    assert sorted(map(repr, kept)) == sorted(repr(one) for one in claims if one.stance != "ends")


@given(histories)
def test_a_stated_change_wins_at_once(claims):
    assert current([*claims, claim(2000, "Bergen", "begins")]) == ["Bergen"]


@given(histories)
def test_support_on_three_days_outweighs_any_history(claims):
    assert current([*claims, *(claim(n, "Bergen") for n in (1501, 1502, 1503))]) == ["Bergen"]


@given(st.integers(1, 20), st.integers(1, 60))
def test_one_days_voices_do_not_topple_a_value_said_often_and_lately(copies, later):
    settled = [claim(number, "Leeds") for number in range(4)]
    rivals = [replace(claim(3 + later, "Porto"), memory=number) for number in range(copies)]
    assert current(settled + rivals) == ["Leeds"]


@given(st.integers(1, 9000))
def test_a_doubt_alone_never_wins(later):
    assert current([claim(0, "Leeds"), claim(later, "Porto", "doubted")]) == ["Leeds"]


def test_what_may_be_another_name_is_left_to_the_person():
    first, second = spells([claim(0, "York"), claim(900, "New York")], many=False)
    assert (first.status, second.status, second.outweighed) == ("current", "minority", False)
