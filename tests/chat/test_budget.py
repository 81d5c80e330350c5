from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake import Hit, Job, Memory
from keepsake.chat.budget import allotting, judge, policy, signals
from keepsake.chat.budget.allotting import Wish
from keepsake.chat.budget.candidates import Candidate
from keepsake.chat.evidence import Scribe
from keepsake.models import Reading
from keepsake.recall.findings import Finding
from keepsake.recall.search import Query
from keepsake.records import ALLOWANCES

TEXT = "Hi there! Dr. Osei moved it to 4.30 tomorrow. See you."


def candidate(number=0, marked="4.30"):
    memory = Memory(str(number), TEXT, "message", time=datetime(2024, 3, 5), author="Ana")
    start = TEXT.index(marked)
    return Candidate(Finding(Hit(memory, 0, len(TEXT))), Reading(start, start + len(marked), 5))


def test_the_best_sentence_is_the_one_that_holds_the_marked_words():
    assert candidate().sentence.passage == "Dr. Osei moved it to 4.30 tomorrow."
    assert candidate(marked="tomorrow. See").sentence.passage == TEXT[10:]


def test_a_line_has_its_marks_and_dates_in_place():
    one = candidate(marked="tomorrow")
    line = Scribe(lambda _: False, with_dates=False).line(one.sentence, one.span)
    assert line == "- Ana: Dr. Osei moved it to 4.30 **tomorrow (6 March 2024)**."


def test_the_likeliest_is_always_read_and_a_quick_model_gets_more():
    chances = np.array([[0.99, 0.01, 0, 0], [0.95, 0.04, 0.01, 0], [0.96, 0.01, 0, 0.03]])
    candidates = [candidate(number) for number in range(3)]

    def wished(quick):
        wishes = allotting.by_policy(candidates, chances, quick)
        return [(one.hit.memory.id, allowance) for one, allowance in wishes]

    assert wished(False) == [("1", "sentence"), ("2", "nothing"), ("0", "nothing")]
    assert wished(True) == [("1", "passage"), ("2", "context"), ("0", "nothing")]


@given(st.lists(st.sampled_from(ALLOWANCES), min_size=1, max_size=10), st.integers(60, 400))
def test_the_total_is_kept_and_nobody_gets_more_than_wished(allowances, total):
    wishes = [Wish(candidate(n), allowance) for n, allowance in enumerate(allowances)]
    granted = allotting.within(total, wishes, lambda w: 30 * ALLOWANCES.index(w.allowance))
    assert sum(one.tokens for one in granted) <= total
    for one, wish in zip(granted, wishes, strict=True):
        assert ALLOWANCES.index(one.allowance) <= ALLOWANCES.index(wish.allowance)


@pytest.fixture
def chat(vault, jsonl):
    said = [
        ("Ana", "What did you play at the picnic?"),
        ("Jo", "Charades, mostly."),
        ("Ana", "Lovely. I ran a charity race for the hospice."),
        ("Jo", "Well done!"),
    ]
    rows = (
        {
            "kind": "message",
            "thread": "t",
            "time": f"2024-03-05T10:0{n}",
            "author": by,
            "text": text,
        }
        for n, (by, text) in enumerate(said)
    )
    vault.import_paths(jsonl(*rows))
    return lambda text, count=8: vault._core.findings(Query(text, count), Job(), True)


def test_findings_are_the_searchs_hits_with_their_neighbours(vault, chat):
    found = chat("charades")
    assert [one.hit for one in found.best] == vault.search("charades", 8, deep=True)
    assert found.best[0].before.passage == "What did you play at the picnic?"
    assert found.best[0].after.memory.author == "Ana"


def test_a_trashed_turn_is_nobodys_neighbour(vault, chat):
    vault.memories.trash(chat("charades").best[0].before.memory.id)
    assert chat("charades").best[0].before is None


def test_what_another_said_of_themselves_is_a_rival(vault, chat):
    found = chat("What did Jo run a charity race for?", 1)
    studied = judge.Judge(vault.models).study(found, Job())
    assert "hospice" in found.rivals[0].hit.passage
    assert [one.marked for one in studied if signals.is_somebody_elses(one)] == ["hospice"]


def test_the_shipped_policy_takes_todays_signals_and_ignores_their_order(vault, chat):
    found = chat("What did Jo play at the picnic?")
    table = signals.table(found, judge.Judge(vault.models).study(found, Job()))
    shipped = policy.load(judge.WEIGHTS_FILE)
    chances, answerable = shipped.judge(table)
    backwards, again = shipped.judge(table[::-1].copy())
    assert np.allclose(chances.sum(1), 1)
    assert np.allclose(chances, backwards[::-1], atol=1e-4)
    assert again == pytest.approx(answerable, abs=1e-4)
