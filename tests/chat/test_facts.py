from datetime import datetime

import pytest

from keepsake.chat import replies


@pytest.fixture
def model(vault):
    model = vault.models.language_model
    model.knows = {"home": ["Leeds", "Porto", "Oslo"], "dentist": ["Dr Ito"], "hobby": ["chess"]}
    return model


@pytest.fixture
def say(vault, model, jsonl):
    vault.import_paths(
        jsonl(
            {"time": "2024-06-02", "text": "I moved to Porto yesterday. So many boxes."},
            {"time": "2021-01-05", "text": "I live in Leeds."},
            {
                "time": "2025-01-05",
                "text": "I live in Oslo.",
                "kind": "email",
                "author": "Ana Costa",
            },
        )
    )
    vault.upkeep.run()
    conversation = vault.chats.start().id
    return lambda message: vault.chats.send(conversation, message)


@pytest.mark.parametrize(
    ("question", "reply", "quote"),
    [
        (
            "Where do I live?",
            "You live in Porto, as of 2 June 2024.",
            "I moved to Porto yesterday.",
        ),
        (
            "Where did I live in March 2024?",
            "Your home was Leeds (from 5 January 2021 until 1 June 2024).",
            "I live in Leeds.",
        ),
        ("where did I use to live", None, "I live in Leeds."),
        (
            "Where does Ana live?",
            "Ana Costa lives in Oslo, as of 5 January 2025.",
            "I live in Oslo.",
        ),
    ],
)
def test_facts_answer_for_their_dates(say, model, question, reply, quote):
    answer = say(question)
    assert (answer.text, [hit.passage for hit in answer.citations]) == (
        reply or answer.text,
        [quote],
    )
    assert model.prompts == []


def test_why_gives_the_chain_of_sources(say):
    say("Where do I live?")
    assert say("Why do you think so?").text == (
        "On 5 January 2021 you wrote: “I live in Leeds.”\n\n"
        "On 2 June 2024 you wrote: “I moved to Porto yesterday.”"
    )


def test_what_is_said_in_chat_takes_effect_at_once(vault, say):
    say("Remember that my dentist is Dr Ito.")
    assert "Dr Ito" in [fact.value for fact in vault.facts.current()]
    say("Actually I live in Oslo.")
    assert vault.ask("Where do I live?", short=True).text == "Oslo"


def test_a_fact_never_wins_over_a_newer_memory_that_upkeep_has_not_read(vault, say):
    vault.remember("We moved to Oslo.", time=datetime(2026, 3, 1))
    assert vault.ask("Where do I live?", short=True).text == "Oslo"


def test_a_standing_instruction_reaches_the_model_until_it_is_rejected(vault, say, model):
    assert say("Always answer in German.").text == replies.WILL_DO
    say("Tell me a joke.")
    assert model.prompts[-1][-1].content == "Tell me a joke. Always answer in German."
    vault.facts.reject(next(f.id for f in vault.facts.all() if f.attribute == "instruction"))
    say("Tell me a joke.")
    assert model.prompts[-1][-1].content == "Tell me a joke."


def test_forgetting_only_proposes(vault, say):
    answer = say("Forget everything about Porto.")
    assert [hit.memory.text[:16] for hit in answer.to_forget] == ["I moved to Porto"]
    assert not vault.memories.get(answer.to_forget[0].memory.id).trashed


def test_what_has_ended_is_not_given_as_the_present(vault, model):
    model.knows = {"employer": ["Globex"]}
    vault.remember("I work at Globex.", time=datetime(2024, 1, 5))
    vault.remember("I left Globex.", time=datetime(2025, 3, 7))
    vault.upkeep.run()
    assert vault.ask("Where do I work?").text == (
        "Your employer was Globex (from 5 January 2024 until 7 March 2025). I know of none since."
    )
