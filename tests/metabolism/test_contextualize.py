from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.metabolism.lives import LONG, REPORT, SUMMARY, few, learn, new_vault, note, tell, texts

SAID = [
    "Shall we book the ferry to Skye for the walking holiday? The tickets are selling fast now.",
    "Yes, book the ferry for Friday morning, so that we reach the cottage on Skye before dark.",
    "The cottage on Skye has a stove and two bedrooms, and the owner leaves the key in the shed.",
    "Then we should pack boots and raincoats, because the weather on Skye changes every hour.",
    "The walking guide recommends the northern ridge first, while our legs are still fresh.",
    "Good idea. We can buy food for the holiday at the harbour while we wait for the ferry.",
    "The ferry is booked now, for Friday morning, and the cottage is paid for the whole week too.",
    "Wonderful. A walking holiday on Skye is just what we both need after such a long wet winter.",
]
CHAT = [
    {"time": f"2020-01-01T12:0{n}:00", "text": text, "kind": "message", "thread": "Skye"}
    | {"author": ("Ana", "me")[n % 2]}
    for n, text in enumerate(SAID)
]


def digests(vault, ids):
    return {vault.memories.digest(memory) for memory in ids}


@few
@given(st.sampled_from([SUMMARY, ""]).flatmap(lambda start: st.text().map(start.__add__)))
def test_whatever_the_model_says_the_original_is_untouched_and_no_memory_is_added(reply):
    with new_vault() as vault:
        (memory,) = tell(vault, note(0, LONG))
        vault.models.language_model.enqueue(reply)
        assert vault.memories.digest(memory) is None
        run = vault.upkeep.run()
        assert texts(vault) == {memory: LONG}
        linked = [
            c.after
            for c in vault.upkeep.changes(run.id, memory_id=memory)
            if c.job == "contextualize"
        ]
        assert (linked or [None]) == [vault.memories.digest(memory)]


def test_only_a_long_source_is_summarised(vault, model):
    model.enqueue(SUMMARY)
    ids = learn(vault, note(0, LONG), note(1, REPORT))
    assert ([*map(vault.memories.digest, ids)], len(model.prompts)) == ([SUMMARY, None], 1)


def test_a_reply_about_something_else_is_no_summary(vault, model):
    model.enqueue("Bananas ripen quickly in warm kitchens.")
    assert digests(vault, learn(vault, note(0, LONG))) == {None}


def test_a_conversation_is_summarised_once_its_day_is_over(vault, model):
    model.enqueue(summary := "The ferry to Skye is booked.")
    ids = tell(vault, *CHAT)
    vault.upkeep.run(now=datetime(2020, 1, 1, 23))
    assert digests(vault, ids) == {None}
    vault.upkeep.run(now=datetime(2020, 1, 2, 3))
    assert (digests(vault, ids), len(model.prompts)) == ({summary}, 1)


def test_a_summary_goes_with_any_of_its_sources_and_is_written_anew(vault, model):
    model.enqueue("The ferry to Skye is booked.", "The cottage has a stove.")
    ids = learn(vault, *CHAT)
    vault.memories.edit(ids[6], text=SAID[6].replace("is booked now", "is not booked"))
    assert digests(vault, ids) == {None}
    vault.upkeep.run()
    assert digests(vault, ids) == {"The cottage has a stove."}


def test_more_is_read_of_a_source_that_answers_have_drawn_on(vault, model):
    tell(vault, note(0, LONG))
    vault.chats.send(vault.chats.start().id, "What did the committee agree?")
    tell(vault, note(9, LONG.replace("Otley", "Ripon")))
    model.prompts.clear()
    vault.upkeep.run()
    read = {"Otley" in prompt[-1].content: len(prompt[-1].content) for prompt in model.prompts}
    assert read[True] > 1.5 * read[False]


@pytest.mark.real_model
def test_a_real_model_summarises_a_conversation(real_vault):
    ids = tell(real_vault, *CHAT)
    assert real_vault.upkeep.run("contextualize").changes["contextualize"] == 1
    (summary,) = digests(real_vault, ids)
    assert "Skye" in summary or "ferry" in summary
    assert len(summary) < len("".join(SAID)) / 2
    assert sorted(texts(real_vault).values()) == sorted(SAID)
