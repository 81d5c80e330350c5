from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake import Job
from keepsake.errors import Cancelled
from keepsake.models import Completion
from keepsake.store import claims, memories, runs
from tests.metabolism.lives import (
    HOBBIES,
    HOMES,
    beliefs,
    day,
    fact_of,
    few,
    learn,
    lives,
    mail,
    mine,
    new_vault,
    note,
    statements,
    statements_written,
    tell,
    texts,
)

SETTLED = [note(number, "I live in Leeds.") for number in (0, 10, 20, 30)]


def before_each_reading(model, action):
    extract = model.extract

    def read(*arguments):
        action()
        return extract(*arguments)

    model.extract = read


@few
@given(lives, st.data())
def test_neither_the_order_of_import_nor_the_number_of_runs_matters(life, data):
    with new_vault(*life) as at_once, new_vault() as piecemeal:
        at_once.upkeep.run()
        for record in data.draw(st.permutations(life)):
            learn(piecemeal, record)
        assert beliefs(piecemeal) == beliefs(at_once)


@few
@given(st.permutations(HOMES), st.lists(st.integers(0, 1500), min_size=3, max_size=3, unique=True))
def test_each_home_stays_true_for_its_dates(homes, moves):
    stays = sorted(zip(moves, homes, strict=True))
    with new_vault() as vault:
        for number, home in zip(moves, homes, strict=True):
            learn(vault, note(number, f"I moved to {home}."))
        assert [fact.value for fact in vault.facts.current()] == [stays[-1][1]]
        assert vault.facts.current(day(stays[0][0] - 1)) == []
        for (first, home), (left, _) in pairwise(stays):
            for number in (first, left - 1):
                assert [fact.value for fact in vault.facts.current(day(number))] == [home]


def test_hobbies_coexist_and_end_one_by_one(vault):
    learn(vault, *(note(n, f"I took up {hobby}.") for n, hobby in enumerate(HOBBIES)))
    assert mine(vault) == dict.fromkeys(HOBBIES, "current")
    learn(vault, note(9, "I gave up pottery."))
    assert mine(vault) == dict.fromkeys(HOBBIES, "current") | {"pottery": "superseded"}


@few
@given(lives)
def test_every_fact_quotes_its_own_subject_verbatim(life):
    with new_vault(*life) as vault:
        vault.upkeep.run()
        for fact in vault.facts.all():
            assert any(fact.value in quote.text for quote in fact.sources)
            for quote in fact.sources:
                source = vault.memories.get(quote.memory)
                assert (quote.text in source.text, source.author) == (True, fact.subject)


@pytest.mark.parametrize("reply", ['{"words": "Paris", "kind": "city"}', "[1]", "Leeds", ""])
def test_nothing_enters_on_the_models_word_alone(vault, model, reply):
    model.extract = lambda *_: Completion(reply, 0)
    learn(vault, note(0, "I live in Leeds."))
    assert vault.facts.all() == []


def test_a_quote_that_is_not_in_its_memory_is_refused(vault):
    memory = vault.remember("I like it here.")
    with vault._database.write() as sql:
        finding = ("home", "Leeds", "I live in Leeds.")
        claims.stage(sql, memories.number_of(sql, memory.id), "me", [finding])
    vault.upkeep.run()
    assert vault.facts.all() == []


@few
@given(statements)
def test_only_the_persons_own_words_make_facts_about_them(said):
    with new_vault() as vault:
        vault.me.set(["Jo Reed", "jo@example.org"])
        learn(
            vault,
            mail(0, said),
            mail(1, said, "Jo Reed", address="other@example.org"),
            mail(2, said, "me", address="other@example.org"),
            mail(3, f"{said} Unsubscribe here.", "Shop"),
            note(4, said, kind="message", author="assistant"),
            note(5, said, kind="document", author="me"),
            note(6, f"> {said}"),
            note(7, f"Begin forwarded message:\n{said}"),
            note(8, f"From her letter: “{said} Do visit.”"),
        )
        assert {fact.subject for fact in vault.facts.all()} <= {"Ana Costa", "other@example.org"}


def test_facts_follow_who_the_person_says_they_are(vault):
    learn(vault, mail(0, "I live in Oslo."))
    for names, subject in ((["Ana Costa"], "me"), ([], "Ana Costa")):
        assert [fact.subject for fact in vault.facts.all()] not in ([], [subject])
        vault.me.set(names)
        vault.upkeep.run()
        assert [fact.subject for fact in vault.facts.all()] == [subject]


def test_a_batch_is_compared_within_itself_before_the_standing_facts(vault):
    learn(vault, note(0, "I live in Leeds."))
    learn(vault, note(50, "I moved to Porto."), note(90, "I moved to Oslo."))
    (change,) = vault.upkeep.changes(fact_id=fact_of(vault, "Porto").id)
    assert (change.before, "superseded" in change.after) == (None, True)


@pytest.mark.parametrize(
    ("record", "action", "conflicts"),
    [
        (note(31, "I live in Leeds."), "support", 0),
        (note(31, "I moved to Porto."), "integrate", 0),
        (note(30, "I live in Porto."), "flag", 1),
        (note(31, "I live in Porto."), "quarantine", 1),
    ],
)
def test_a_claim_is_routed_by_how_it_fits(vault, record, action, conflicts):
    learn(vault, *SETTLED)
    (memory,) = learn(vault, record)
    (fact,) = (f for f in vault.facts.all() if memory in [quote.memory for quote in f.sources])
    assert vault.upkeep.changes(fact_id=fact.id)[0].action == action
    assert len(vault.facts.conflicts()) == conflicts


def test_a_minority_gathers_support_across_cycles_and_wins(vault):
    learn(vault, *SETTLED)
    learn(vault, note(35, "I live in Porto."))
    assert mine(vault) == {"Leeds": "current", "Porto": "minority"}
    learn(vault, note(35, "Yes, I live in Porto."), note(35, "I live in Porto, you know."))
    assert mine(vault) == {"Leeds": "current", "Porto": "minority"}
    learn(vault, note(40, "I live in Porto."))
    assert mine(vault) == {"Leeds": "superseded", "Porto": "current"}
    porto = fact_of(vault, "Porto")
    assert (porto.valid_from, len(porto.sources)) == (day(35), 4)
    assert vault.upkeep.changes(fact_id=porto.id)[0].action == "promote"


@few
@given(lives)
def test_no_stated_value_is_discarded(life):
    with new_vault(*life) as vault:
        vault.upkeep.run()
        quoted = {quote.memory for fact in vault.facts.all() for quote in fact.sources}
        for memory, text in texts(vault).items():
            assert memory in quoted or not text.startswith(("I live", "I mov", "I think", "I took"))


@few
@given(lives)
def test_facts_quotes_and_their_log_go_in_one_commit(life):
    with new_vault(note(1600, "I moved to Leeds."), *life) as vault:
        with statements_written(vault) as executed:
            vault.upkeep.run("consolidate")
        writes = ("INTO facts", "UPDATE facts", "INTO fact_quotes", "'integrate'")
        (commit,) = (c for c in " ".join(executed).split("COMMIT") if any(w in c for w in writes))
        assert "INTO fact_quotes" in commit
        assert "'integrate'" in commit


def test_a_crash_changes_no_fact_and_loses_no_reading(vault, model, monkeypatch):
    learn(vault, note(0, "I live in Leeds."))
    tell(vault, note(50, "I moved to Porto."), note(60, "I took up chess."))

    def log(sql, run, job, entries):
        if any(entry.fact for entry in entries):
            raise RuntimeError("crash")

    with monkeypatch.context() as patch:
        patch.setattr(runs, "log", log)
        with pytest.raises(RuntimeError, match="crash"):
            vault.upkeep.run()
    assert mine(vault) == {"Leeds": "current"}
    vault.upkeep.run()
    assert mine(vault) == {"Leeds": "superseded", "Porto": "current", "chess": "current"}
    assert len(model.read) == 3


def test_a_stopped_run_goes_on_from_where_it_was(vault, model):
    tell(vault, *(note(n, f"I took up {hobby}.") for n, hobby in enumerate(HOBBIES)))
    job = Job(lambda progress: len(model.read) == 1 and job.cancel())
    with pytest.raises(Cancelled):
        vault.upkeep.run(job=job)
    ((first, _),) = mine(vault).items()
    vault.upkeep.run()
    assert mine(vault) == dict.fromkeys(HOBBIES, "current")
    assert model.read.count(f"I took up {first}.") == 1


def test_a_run_works_from_a_snapshot_while_the_vault_stays_usable(vault, model):
    learn(vault, note(0, "I live in Leeds."))
    tell(vault, note(50, "I moved to Porto."), note(60, "I took up chess."))
    seen = []

    def use():
        vault.remember("I moved to Oslo.")
        seen.append((mine(vault), bool(vault.search("chess", words=True))))

    before_each_reading(model, use)
    vault.upkeep.run("consolidate")
    assert seen == [({"Leeds": "current"}, True)] * 2
    assert mine(vault) == {"Leeds": "superseded", "Porto": "current", "chess": "current"}


def test_a_memory_edited_while_it_is_read_is_read_again(vault, model):
    (memory,) = tell(vault, note(0, "I live in Leeds."))
    before_each_reading(model, lambda: vault.memories.edit(memory, text="I live in Oslo."))
    vault.upkeep.run()
    assert mine(vault) == {}
    vault.upkeep.run()
    assert mine(vault) == {"Oslo": "current"}


def test_facts_follow_the_trash_and_edits_at_once(vault):
    _, move = learn(vault, note(0, "I live in Leeds."), note(50, "I moved to Porto."))
    before = vault.facts.all()
    vault.memories.trash(move)
    assert mine(vault) == {"Leeds": "current"}
    vault.memories.restore(move)
    assert vault.facts.all() == before
    vault.memories.edit(move, text="I never said I moved to Porto.")
    assert mine(vault) == {"Leeds": "current"}
