import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.api.topics import Topics
from keepsake.ingest import phrases
from keepsake.records import Record
from tests.topical import fill, scratch_database


def name_for(*texts):
    with scratch_database() as database:
        fill(database, texts)
        (domain,) = Topics(database).children()
        return domain.name


def test_a_name_is_made_of_phrases_as_they_were_written():
    name = name_for("I start at Curlew Rivers Trust.", "The batteries are at Curlew Rivers Trust.")
    assert name == "Curlew Rivers Trust and batteries"


def test_greetings_and_chat_partners_name_nothing():
    said = ["Hey Mel! Thanks, I loved the pottery.", "Wow, Caroline is so good at pottery, Mel!"]
    chat = [Record(text, "message", author="Caroline", thread="Caroline") for text in said]
    assert name_for(*chat) == "Pottery"


def test_singular_and_plural_are_one_word():
    assert name_for("the tulip", "some tulips", "more tulips") == "Tulips"


def test_a_capital_inside_a_word_is_kept():
    assert name_for("my iPhone", "the iPhone") == "iPhone"


def test_memories_that_say_nothing_still_get_a_name():
    assert name_for("ok", "👍", "12:30") == "Odds and ends"


@pytest.mark.parametrize(
    "text",
    ["https://example.org/boiler", "boiler@example.org", "```\nimport boiler\n```", "x" * 99],
)
def test_addresses_and_code_are_not_phrases(text):
    assert not list(phrases.find(text))


@given(st.text(st.sampled_from("abéßİ猫AB 's-.,!\n\x1b<1_"), max_size=60))
def test_a_phrase_is_plain_words_from_the_text(text):
    for phrase in phrases.find(text):
        for word in phrase.written.split(" "):
            assert word in text
            assert word.replace("-", "").isalpha()
