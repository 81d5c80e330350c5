"""What holds of a whole run: it finishes its work, removes nothing, and can be undone."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake import KeepsakeError
from keepsake.records import UPKEEP_JOBS, Filter
from keepsake.store import history
from tests.metabolism.lives import (
    HOMES,
    LONG,
    REPORT,
    SUMMARY,
    few,
    in_years,
    learn,
    lives,
    mine,
    new_vault,
    note,
    records,
    state,
    statements,
    tell,
    texts,
)

years = st.sampled_from([0, 1, 3])
# Each is given the vault, and a function that picks one of a list.
DEEDS = {
    "trash": lambda vault, pick: vault.memories.trash(pick(vault.memories.ids())),
    "restore": lambda vault, _: vault.memories.restore(vault.memories.ids(Filter(trashed=True))),
    "pin": lambda vault, pick: vault.memories.pin(pick(vault.memories.ids())),
    "edit": lambda vault, pick: vault.memories.edit(
        pick(vault.memories.ids()), text=f"I moved to {pick(HOMES)}."
    ),
    "confirm": lambda vault, pick: vault.facts.confirm(pick(vault.facts.all()).id),
    "reject": lambda vault, pick: vault.facts.reject(pick(vault.facts.all()).id),
    "undo run": lambda vault, pick: vault.upkeep.undo_run(pick(vault.upkeep.runs()).id),
    "undo change": lambda vault, pick: vault.upkeep.undo_change(pick(vault.upkeep.changes()).id),
    "rename": lambda vault, pick: vault.me.set(pick([["Ana Costa"], []])),
}


@few
@given(lives, st.lists(st.tuples(st.sampled_from([*DEEDS]), records, years), max_size=4), st.data())
def test_whatever_the_person_does_a_run_removes_nothing_and_a_second_changes_nothing(
    life, steps, data
):
    def pick(options):
        return options[data.draw(st.integers(0, 20)) % len(options)]

    with new_vault(note(1600, "I took up chess."), *life) as vault:
        vault.upkeep.run()
        for deed, record, ahead in steps:
            if vault.facts.all():
                DEEDS[deed](vault, pick)
            tell(vault, record)
            memories, changes = texts(vault), len(vault.upkeep.changes())
            run = vault.upkeep.run(now=in_years(ahead))
            after = state(vault)
            assert (texts(vault), set(run.finished)) == (memories, set(UPKEEP_JOBS))
            assert len(vault.upkeep.changes()) == changes + sum(run.changes.values())
            assert (vault.upkeep.run(now=in_years(ahead)).changes, state(vault)) == ({}, after)
        with vault._database.read() as sql:
            assert history.is_intact(sql)


@few
@given(lives, lives, years)
def test_undoing_a_run_restores_all_and_the_next_does_not_redo_it(earlier, later, ahead):
    with new_vault(*earlier) as vault:
        vault.upkeep.run()
        tell(vault, *later)
        vault.models.language_model.enqueue(*[SUMMARY] * len(later))
        before = state(vault)
        run = vault.upkeep.run(now=in_years(ahead))
        assert all(c.reason and c.before != c.after for c in vault.upkeep.changes(run.id))
        assert vault.upkeep.undo_run(run.id) == sum(run.changes.values())
        assert (state(vault), vault.upkeep.undo_run(run.id)) == (before, 0)
        assert (vault.upkeep.run(now=in_years(ahead)).changes, state(vault)) == ({}, before)


@few
@given(lives, years, st.data())
def test_undoing_each_change_in_any_order_restores_facts_marks_and_summaries(life, ahead, data):
    def without_tiers():
        facts, memories = state(vault)
        return facts, {memory: rest for memory, (_, *rest) in memories.items()}

    with new_vault(*life) as vault:
        before = without_tiers()
        changes = vault.upkeep.changes(vault.upkeep.run(now=in_years(ahead)).id)
        for place in data.draw(st.permutations(range(len(changes)))):
            vault.upkeep.undo_change(changes[place].id)
        assert (without_tiers(), vault.upkeep.runs()[0].can_undo) == (before, False)


@few
@given(statements, statements)
def test_a_memory_that_is_edited_after_an_undo_is_read_again(said, then):
    with new_vault() as vault, new_vault(note(0, f"Well, {then}")) as fresh:
        (memory,) = learn(vault, note(0, said))
        vault.upkeep.undo_run(vault.upkeep.runs()[0].id)
        vault.memories.edit(memory, text=f"Well, {then}")
        vault.upkeep.run()
        fresh.upkeep.run()
        assert mine(vault) == mine(fresh)


def test_a_new_home_and_the_end_of_the_old_go_back_together(vault):
    learn(vault, note(0, "I live in Leeds."))
    learn(vault, note(50, "I moved to Porto. I took up chess."))
    ending = next(change for change in vault.upkeep.changes() if change.action == "supersede")
    vault.upkeep.undo_change(ending.id)
    assert mine(vault) == {"Leeds": "current", "chess": "current"}
    assert [c.about for c in vault.upkeep.changes() if c.undone] == ["me: home"] * 2


def test_undoing_an_earlier_run_keeps_what_a_later_one_found(vault):
    learn(vault, note(0, "I live in Leeds."))
    learn(vault, note(50, "I moved to Porto."))
    vault.upkeep.undo_run(vault.upkeep.runs()[-1].id)
    assert mine(vault) == {"Porto": "current"}


def test_the_work_of_a_run_follows_what_is_new():
    def steps_for_one_more(size):
        old = [
            note(n, f"I live in Leeds. {LONG}" if n < 2 else f"{REPORT} {n}") for n in range(size)
        ]
        with new_vault(*old) as vault:
            vault.upkeep.run()
            tell(
                vault,
                note(size, f"I moved to Porto. {REPORT}", kind="message", author="me", thread="A"),
            )
            steps, database = [], vault._database
            for sql in (database._writer, *database._idle_readers):
                sql.conn.set_progress_handler(lambda: steps.append(1), 10)
            assert vault.upkeep.run().changes
            return len(steps)

    assert steps_for_one_more(1000) < 1.1 * steps_for_one_more(50)


@pytest.mark.parametrize("call", ["undo_run", "undo_change", "run"])
def test_what_does_not_exist_is_refused_by_name(vault, call):
    with pytest.raises(KeepsakeError, match="77"):
        getattr(vault.upkeep, call)("77" if call == "run" else 77)
