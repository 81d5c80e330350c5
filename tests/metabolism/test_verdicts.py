import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from keepsake import KeepsakeError
from tests.metabolism.lives import (
    beliefs,
    day,
    days,
    fact_of,
    few,
    in_years,
    learn,
    mine,
    new_vault,
    note,
    of_homes,
)

rumours = st.lists(st.builds(note, days, of_homes), min_size=1, max_size=6, unique_by=str)


def homes_after(vault, later):
    for record in later:
        learn(vault, record)
    vault.upkeep.run(now=in_years(5))
    return [fact for fact in vault.facts.all() if fact.status != "archived"]


@few
@given(rumours, rumours, st.data())
def test_nothing_imported_overrides_a_confirmation(earlier, later, data):
    with new_vault(note(700, "I live in Leeds."), *earlier) as vault:
        vault.upkeep.run()
        candidates = [fact for fact in vault.facts.all() if fact.status != "superseded"]
        assume(candidates)
        chosen = data.draw(st.sampled_from(candidates))
        vault.facts.confirm(chosen.id)
        current = [fact for fact in homes_after(vault, later) if fact.status == "current"]
        assert [(fact.value, fact.verdict) for fact in current] == [(chosen.value, "confirmed")]


@few
@given(rumours, rumours)
def test_a_rejected_value_never_returns(earlier, later):
    with new_vault(note(700, "I live in Leeds."), *earlier) as vault:
        vault.upkeep.run()
        vault.facts.reject(fact_of(vault, "Leeds").id)
        assert "Leeds" not in [fact.value for fact in homes_after(vault, later)]


@few
@given(rumours)
def test_nothing_imported_overrides_a_correction(later):
    with new_vault(note(700, "I live in Leeds.")) as vault:
        vault.upkeep.run()
        assert vault.facts.correct(fact_of(vault, "Leeds").id, "Bergen").valid_from == day(700)
        homes = homes_after(vault, later)
        assert [fact.value for fact in homes if fact.status == "current"] == ["Bergen"]
        assert "Leeds" not in [fact.value for fact in homes]


@few
@given(rumours, st.data())
def test_a_rejection_can_be_taken_back(earlier, data):
    with new_vault(note(700, "I live in Leeds."), *earlier) as vault:
        vault.upkeep.run()
        before, chosen = beliefs(vault), data.draw(st.sampled_from(vault.facts.all()))
        vault.facts.reject(chosen.id)
        vault.facts.reset(chosen.id)
        assert beliefs(vault) == before


def test_a_confirmation_stays_with_the_present_when_the_past_is_filled_in(vault):
    learn(vault, note(0, "I live in Leeds."))
    vault.facts.confirm(fact_of(vault, "Leeds").id)
    learn(vault, note(50, "I moved to Porto."), note(90, "I moved to Leeds."))
    assert [(fact.value, fact.status, fact.verdict) for fact in vault.facts.all()] == [
        ("Leeds", "superseded", None),
        ("Porto", "superseded", None),
        ("Leeds", "current", "confirmed"),
    ]


def test_a_contradiction_of_what_was_confirmed_is_a_conflict_until_it_is_settled(vault):
    learn(vault, note(0, "I live in Leeds."))
    vault.facts.confirm(fact_of(vault, "Leeds").id)
    learn(vault, note(50, "I moved to Porto."))
    (conflict,) = vault.facts.conflicts()
    assert (conflict.standing.value, conflict.rival.value) == ("Leeds", "Porto")
    vault.facts.confirm(conflict.standing.id)
    assert vault.facts.conflicts() == []
    learn(vault, note(60, "I live in Porto."))
    vault.facts.confirm(vault.facts.conflicts()[0].rival.id)
    assert (mine(vault), vault.facts.conflicts()) == (
        {"Leeds": "superseded", "Porto": "current"},
        [],
    )


def test_the_persons_own_later_word_replaces_what_they_confirmed(vault):
    learn(vault, note(0, "I live in Leeds."))
    vault.facts.confirm(fact_of(vault, "Leeds").id)
    vault.remember("I moved to Porto.")
    vault.upkeep.run()
    assert mine(vault) == {"Leeds": "superseded", "Porto": "current"}


def test_correcting_a_past_value_keeps_its_dates_and_the_present(vault):
    learn(vault, note(0, "I live in Leeds."), note(50, "I moved to Porto."))
    corrected = vault.facts.correct(fact_of(vault, "Leeds").id, "York")
    assert (corrected.valid_from, corrected.valid_to) == (day(0), day(50))
    assert mine(vault) == {"Leeds": "archived", "York": "superseded", "Porto": "current"}


@pytest.mark.parametrize("value", ["", " leeds ", "x" * 401])
def test_a_refused_correction_changes_nothing(vault, value):
    learn(vault, note(0, "I live in Leeds."))
    before = vault.facts.all()
    with pytest.raises(KeepsakeError):
        vault.facts.correct(before[0].id, value)
    assert vault.facts.all() == before
