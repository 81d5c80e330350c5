import re
from dataclasses import replace
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.metabolism import triage
from keepsake.records import ME, Memory
from tests.metabolism.lives import (
    REPORT,
    few,
    learn,
    lives,
    mail,
    new_vault,
    note,
    state,
    statements_written,
    tell,
)


def marks(vault, ids):
    return [memory.mark for memory in vault.memories.get_many(ids)]


def hashes(vault):
    with vault._database.read() as sql:
        query = "SELECT id, content, created FROM tended JOIN memories ON number = memory"
        return {memory: rest for memory, *rest in sql.execute(query)}


@few
@given(lives)
def test_each_memory_keeps_one_hash_and_time_however_often_it_is_triaged(life):
    with new_vault(*life) as vault:
        vault.upkeep.run("triage")
        first = hashes(vault), state(vault)
        assert first[0].keys() == set(vault.memories.ids())
        assert all(content and created for content, created in first[0].values())
        assert tell(vault, *life) == []
        with vault._database.write() as sql:
            sql.execute("INSERT INTO retriage SELECT number FROM memories")
        assert vault.upkeep.run("triage").changes == {}
        assert (hashes(vault), state(vault)) == first


@few
@given(lives)
def test_it_touches_neither_facts_nor_the_model(life):
    with new_vault(note(1600, "I moved to Leeds.")) as vault:
        vault.upkeep.run()
        known, model = vault.facts.all(), vault.models.language_model
        model.read.clear()
        tell(vault, *life)
        with statements_written(vault) as executed:
            vault.upkeep.run("triage")
        tables = set(re.findall(r"(?:FROM|JOIN|INTO|UPDATE) (\w+)", " ".join(executed)))
        assert "tended" in tables
        assert not tables & {"facts", "fact_quotes", "claims", "unsettled"}
        assert (vault.facts.all(), model.read, model.prompts) == (known, [], [])


@pytest.mark.parametrize(
    ("record", "mark"),
    [
        (note(1, REPORT), "duplicate"),
        (note(1, REPORT.replace("at last", "at long last")), "duplicate"),
        (note(7, REPORT), None),
        (note(1, REPORT.replace("and fixed", "and never fixed")), None),
        (note(1, f"{REPORT} 80"), None),
        (mail(1, REPORT), None),
        (mail(1, "Half price on boots. Unsubscribe here."), "bulk"),
        (mail(1, "Half price on boots.", tags=["Category Promotions"]), "bulk"),
        (mail(1, "How do I unsubscribe from this?", "me"), None),
        (note(1, "ok thanks!", kind="message"), "chatter"),
        (note(1, "ok Tuesday", kind="message"), None),
    ],
)
def test_what_is_marked(vault, record, mark):
    assert marks(vault, learn(vault, note(0, REPORT), record)) == [None, mark]


@pytest.mark.parametrize(
    ("record", "query"),
    [
        (note(1, REPORT), "plumber"),
        (mail(1, "Half price on boots. Unsubscribe here."), "boots"),
        (note(1, "ok cool", kind="message"), "cool"),
    ],
)
def test_a_mark_lowers_a_score_and_hides_nothing(vault, record, query):
    def scores():
        return {hit.memory.id: hit.score for hit in vault.search(query, words=True)}

    _, marked = tell(vault, note(0, REPORT), record)
    before = scores()
    vault.upkeep.run()
    assert scores().keys() == before.keys()
    assert scores()[marked] < before[marked]


@pytest.mark.parametrize("which", [0, 1])
@pytest.mark.parametrize(
    "edit", [{"text": "Something else."}, {"time": datetime(2023, 1, 1)}, {"author": "Ana"}]
)
def test_a_copy_is_none_once_either_is_edited(vault, which, edit):
    ids = learn(vault, note(0, REPORT), note(1, REPORT))
    vault.memories.edit(ids[which], **edit)
    vault.upkeep.run()
    assert marks(vault, ids) == [None, None]


def test_a_copy_is_none_once_its_original_is_in_the_trash(vault):
    original, copy = learn(vault, note(0, REPORT), note(1, REPORT))
    vault.memories.trash(original)
    vault.upkeep.run()
    assert marks(vault, [copy]) == [None]


@given(st.datetimes(datetime(2010, 1, 1), datetime(2024, 1, 1)), st.integers(0, 1))
def test_each_of_the_five_terms_raises_the_admission_score(time, statements):
    memory = Memory("id", "text", "note", time=time, time_origin="file", source="notes")

    def score(memory=memory, speaker="Ana", statements=statements, mark="duplicate"):
        return triage.admission(memory, speaker, statements, mark, datetime(2025, 1, 1))

    raised = [
        score(statements=statements + 1),
        score(replace(memory, time_origin="source")),
        score(mark=None),
        score(replace(memory, time=datetime(2024, 6, 1))),
        score(speaker=ME),
    ]
    assert 0 < score() < min(raised) <= max(raised) <= 1


def test_the_model_reads_the_most_deserving_first(vault, model):
    tell(
        vault, mail(9, "I live in Oslo."), note(0, "I live in Leeds."), note(5, "I took up chess.")
    )
    vault.remember("I moved to Porto.")
    vault.upkeep.run()
    assert [sentence.split()[-1] for sentence in model.read] == [
        "Porto.",
        "chess.",
        "Leeds.",
        "Oslo.",
    ]
