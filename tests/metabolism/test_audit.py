import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.store import runs
from tests.metabolism.lives import (
    fact_of,
    few,
    in_years,
    learn,
    mine,
    new_vault,
    note,
    state,
    statements_written,
    texts,
)

# Search finds the first for the question without any fact, and the second only through one.
FOUND, HIDDEN = "I live in Leeds.", "I relocated to Leeds."


def answer_from(vault, source, *ratings):
    """Leeds is current, Porto a minority, and each answer from Leeds has its rating."""
    others = [note(n, f"Where {who} lives is a mystery to me.") for n, who in enumerate("XYZ")]
    learn(
        vault,
        note(9, source),
        note(10, "I think I'm based in Porto."),
        *others * (source == HIDDEN),
    )
    for rating in ratings:
        chat = vault.chats.start().id
        assert vault.chats.send(chat, "Where do I live?").facts
        vault.chats.rate(vault.chats.turns(chat)[-1].id, rating)
    vault.upkeep.run(["consolidate", "decay"])


def audit(vault):
    return [change.action for change in vault.upkeep.changes(vault.upkeep.run("audit").id)]


def standing(vault):
    with vault._database.read() as sql:
        return sql.execute("SELECT standing FROM facts WHERE value = 'Leeds'").fetchone()[0]


@pytest.mark.parametrize("ratings", [(), (0, 0)])
def test_with_no_evidence_nothing_changes(vault, ratings):
    answer_from(vault, HIDDEN, *ratings)
    before = state(vault)
    assert (audit(vault), state(vault), standing(vault)) == ([], before, 1)


@pytest.mark.parametrize(
    ("source", "ratings", "action", "status", "weight"),
    [
        (HIDDEN, [1], "restore", "current", 1),
        (FOUND, [1], "lighten", "current", 0.7),
        (HIDDEN, [-1], "lighten", "current", 0.7),
        (HIDDEN, [-1, -1], "retire", "archived", 1),
    ],
)
def test_a_fact_is_restored_lightened_or_archived_once_and_that_can_be_undone(
    vault, source, ratings, action, status, weight
):
    answer_from(vault, source, *ratings)
    before = state(vault)
    assert (audit(vault), mine(vault)["Leeds"], standing(vault)) == ([action], status, weight)
    assert vault.upkeep.undo_run(vault.upkeep.runs()[0].id) == 1
    assert (audit(vault), state(vault), standing(vault)) == ([], before, 1)


@few
@given(st.sampled_from([FOUND, HIDDEN]), st.lists(st.sampled_from([-1, 1]), min_size=1, max_size=3))
def test_it_logs_first_deletes_nothing_and_spares_what_was_approved(source, ratings):
    with new_vault() as vault:
        answer_from(vault, source, *ratings)
        memories = texts(vault)
        with statements_written(vault) as executed:
            vault.upkeep.run("audit")
        writes = [
            sql for sql in executed if sql.startswith(("INSERT INTO changes", "UPDATE facts"))
        ]
        assert writes[0].startswith("INSERT INTO changes")
        assert (texts(vault), mine(vault).keys()) == (memories, {"Leeds", "Porto"})
        assert mine(vault) == {"Leeds": "current", "Porto": "minority"} or (
            1 not in ratings and mine(vault) == {"Leeds": "archived", "Porto": "current"}
        )


def test_what_cannot_be_logged_is_not_done(vault, monkeypatch):
    answer_from(vault, HIDDEN, -1, -1)
    monkeypatch.setattr(runs, "log", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        audit(vault)
    assert mine(vault)["Leeds"] == "current"


def test_it_leaves_a_confirmed_fact_alone(vault):
    answer_from(vault, HIDDEN, -1, -1)
    vault.facts.confirm(fact_of(vault, "Leeds").id)
    assert (audit(vault), mine(vault)["Leeds"]) == ([], "current")


def test_the_person_can_bring_back_what_it_archived(vault):
    answer_from(vault, HIDDEN, -1, -1)
    audit(vault)
    vault.facts.confirm(fact_of(vault, "Leeds").id)
    vault.upkeep.run()
    assert [fact.value for fact in vault.facts.current()] == ["Leeds"]


def test_the_run_that_archives_a_fact_leaves_nothing_for_the_next(vault):
    answer_from(vault, HIDDEN, -1, -1)
    assert vault.upkeep.run(now=in_years(9)).changes["audit"] == 1
    assert vault.upkeep.run(now=in_years(9)).changes == {}
