from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake import Job, Memory
from keepsake.errors import ModelError
from keepsake.knowledge import extraction, sentences


def offered(text, **fields):
    """What the model may choose from."""
    memory = Memory("id", text, **{"kind": "note", "source": "diary.md"} | fields)
    return {
        (attribute.name, value)
        for candidate in sentences.candidates(memory)
        for slot in candidate.slots
        for attribute in slot.attributes
        for value in sentences.stated(candidate.sentence, slot, attribute)
    }


@pytest.mark.parametrize(
    ("text", "attribute", "value", "stance"),
    [
        ("We moved to Rio de Janeiro last week.", "home", "Rio de Janeiro", "begins"),
        (
            "I now live at 27 Larkspur Terrace, Otley.",
            "home",
            "27 Larkspur Terrace, Otley",
            "begins",
        ),
        ("i live in leeds", "home", "leeds", "holds"),
        ("I used to live in Leeds.", "home", "Leeds", "ends"),
        ("I don't work at Acme any more.", "employer", "Acme", "ends"),
        ("I think my dentist is Dr. Ito.", "dentist", "Dr. Ito", "doubted"),
        ("Dr Ito is my new GP.", "doctor", "Dr Ito", "begins"),
        ("Traded the Fiesta in for a Skoda.", "car", "Skoda", "begins"),
        ("Traded the Fiesta in for a Skoda.", "car", "Fiesta", "ends"),
        ("Mateo and I split up.", "partner", "Mateo", "ends"),
        ("My favorite color is dark green.", "favourite colour", "dark green", "holds"),
        ("My bank is Monzo, next to the bakery.", "bank", "Monzo", "holds"),
        ("I switched my car insurance to Aviva.", "car insurance", "Aviva", "begins"),
        ("My boss Ana is away, can you help?", "manager", "Ana", "holds"),
        ("My gym locker code is 7731.", "gym locker code", "7731", "holds"),
        ("Saw Dr. Botha, my doctor.", "doctor", "Dr. Botha", "holds"),
        ("I have a latex allergy.", "allergy", "latex", "holds"),
        ("No cavities, according to my dentist Dr Varga.", "dentist", "Dr Varga", "holds"),
        ("Biscuit died in his basket.", "pet", "Biscuit", "ends"),
        ("I'm allergic to peanuts.", "allergy", "peanuts", "holds"),
    ],
)
def test_a_value_is_found_with_its_stance(text, attribute, value, stance):
    assert (attribute, value) in offered(text)
    assert sentences.stance(text, value) == stance


@pytest.mark.parametrize(
    "text",
    [
        "I wish I lived in Paris.",
        "If I moved to Oslo it would be cold.",
        "I don't live in Leeds.",
        "Do I live in Leeds?",
        "Ana moved to Porto.",
        "Ana got married and moved to Porto.",
        "She said I work at Acme.",
        'He wrote "I moved to Porto last week" on the card.',
        "> I live in Porto.",
        "Met Anna. She said: I live in Oslo. I work at Acme.",
        "See below.\n---------- Forwarded message ----------\nI live in Porto.",
        "My day is long.",
        "I OWN A CAR.",
        "Congratulations on the new job at the Prado!",
        "A man down the road has a parrot named Captain.",
        "I drove to see his doctor, Dr. Ito.",
        "My wife's new manager, Derek, mails at midnight.",
    ],
)
def test_wishes_denials_and_other_peoples_words_offer_nothing(text):
    assert offered(text) == set()


def test_only_what_is_typed_can_name_any_attribute_or_give_an_order():
    text = "Remember that my desk is 14B. Always answer in German."
    assert ("desk", "14B") in offered(text, source=None)
    assert offered(text) == set()
    typed, mailed = (Memory("id", text, "message", source=s, author="me") for s in (None, "a.txt"))
    assert sentences.instructions(typed) == ["Always answer in German."]
    assert sentences.instructions(mailed) == []


def test_a_greeting_names_nobody_of_the_family():
    assert {value for _, value in offered("Dear Ms Baird, my son Euan is ill.")} == {"Euan"}


pieces = ["I ", "moved to ", "my dog ", "is ", "İzmir", "Dr. ", ", ", '"', "\\", " and ", "é", ". "]


@given(st.lists(st.sampled_from(pieces), max_size=14).map("".join))
def test_every_value_offered_is_verbatim(text):
    assert all(value and value in text for _, value in offered(text))


@pytest.mark.real_model
def test_a_real_model_keeps_to_the_grammar(real_models):
    memory = Memory("id", "I moved house to Tórshavn. I'm allergic to cats and pollen.", "note")
    found = [
        finding[:2]
        for candidate in sentences.candidates(memory)
        for finding in extraction.read(real_models.chat(), None, candidate, Job())
    ]
    assert found == [("home", "Tórshavn"), ("allergy", "cats"), ("allergy", "pollen")]


@pytest.mark.real_model
def test_the_real_checker_tells_what_follows(real_models):
    claims = ["I work for Acme.", "I work for Globex.", "I live in Acme."]
    text = "Five years on the Acme payroll, and I have turned down Globex again. [SEP]"
    chances = real_models.checker().supports(text, claims, Job())
    assert [chance > 0.8 for chance in chances] == [True, False, False]


def test_a_hint_is_a_fact_only_if_the_checker_is_sure_and_the_kind_fits(vault):
    vault.models.language_model.knows = {"employer": ["Acme", "Globex"], "home": ["Leeds"]}
    vault.models.fact_checker.certain = {"I work for Acme.", "I work for Leeds."}
    vault.remember("Five years on the Acme payroll in Leeds, with Globex next door.")
    vault.upkeep.run()
    assert [(fact.attribute, fact.value) for fact in vault.facts.all()] == [("employer", "Acme")]


def test_an_ending_needs_no_value_if_the_checker_is_sure(vault):
    vault.models.language_model.knows = {"employer": ["Acme"]}
    vault.remember("I work at Acme.", time=datetime(2020, 1, 1))
    vault.remember("I quit smoking.", time=datetime(2021, 1, 1))
    vault.upkeep.run()
    assert [fact.status for fact in vault.facts.all()] == ["current"]
    vault.models.fact_checker.certain = {"I no longer have a job."}
    vault.remember("They made me redundant.", time=datetime(2022, 1, 1))
    vault.upkeep.run()
    assert [(fact.status, fact.valid_to.year) for fact in vault.facts.all()] == [
        ("superseded", 2022)
    ]


def test_without_the_checker_set_phrases_are_read_and_the_rest_once_it_is_there(vault, monkeypatch):
    def missing(job):
        raise ModelError("It cannot be downloaded.")

    monkeypatch.setattr(vault.models, "checker", missing)
    vault.models.language_model.knows = {"home": ["Porto"], "employer": ["Acme"]}
    vault.models.fact_checker.certain = {"I work for Acme."}
    vault.remember("I moved to Porto. Five years on the Acme payroll!")
    notices = []
    vault.upkeep.run(job=Job(on_notice=notices.append))
    assert [fact.value for fact in vault.facts.all()] == ["Porto"]
    assert "set phrases" in notices[0]
    monkeypatch.delattr(vault.models, "checker")
    vault.upkeep.run()
    assert [fact.value for fact in vault.facts.all()] == ["Acme", "Porto"]
    assert not any(vault.upkeep.run().changes.values())


@pytest.mark.real_model
def test_a_real_model_summarises_without_inventing(real_vault):
    text = "The committee met in Otley and agreed to repair the roof of the hall. " * 50
    memory = real_vault.remember(text, time=datetime(2024, 5, 1))
    assert real_vault.upkeep.run("contextualize").changes["contextualize"] == 1
    assert "roof" in real_vault.memories.digest(memory.id)
    assert real_vault.memories.get(memory.id).text == text
