"""With the real reader, checker and policy. Little rests on the tiny chat model."""

from datetime import datetime

import pytest

from keepsake.chat import replies

pytestmark = pytest.mark.real_model


@pytest.fixture
def life(real_vault, jsonl):
    said = [
        ("Ana", "Guess what, I adopted a greyhound called Pixel! She sleeps all day."),
        ("Jo", "That is wonderful news. I have been busy learning the trombone."),
        ("Ana", "Good for you. My grandmother in Porto gave me a silver locket."),
        ("Jo", "What a lovely present."),
    ]
    rows = [
        {
            "kind": "message",
            "thread": "t",
            "time": f"2024-03-05T10:0{n}",
            "author": by,
            "text": text,
        }
        for n, (by, text) in enumerate(said)
    ]
    notes = {
        "2023-02-01": "My sister Noreen came for lunch.",
        "2023-06-01": "Noreen has started work at Harbour Optics.",
        "2023-07-01": "The rent is 900 euros a month.",
        "2024-07-01": "The rent goes up to 975 euros a month.",
        "2024-08-01": "I sprained my ankle yesterday.",
    }
    real_vault.import_paths(jsonl(*rows, *({"time": t, "text": x} for t, x in notes.items())))
    return real_vault


def test_a_plain_question_gets_one_memory_and_shows_it_first(life):
    events = []
    answer = life.ask(
        "What instrument is Jo learning?",
        short=True,
        on_text=events.append,
        on_sources=events.append,
    )
    assert "trombone" in answer.text
    assert [hit.memory.author for hit in answer.citations] == ["Jo"]
    assert "trombone" in events[0][0].passage
    assert sum(one.tokens for one in answer.why.considered) < 60
    assert {"search", "weighing", "writing"} <= dict(answer.why.timings).keys()


def test_what_is_somebody_elses_is_declined_and_shown(life):
    answer = life.ask("What did Jo's grandmother give her?")
    assert (answer.abstained, answer.text) == (True, replies.about_another("Ana"))
    assert "locket" in answer.nearest[0].passage
    assert answer.why.model is None


def test_a_second_search_joins_two_memories(life):
    answer = life.ask("Where did my sister start work?", short=True)
    assert "Harbour Optics" in answer.text
    assert [hit.passage[:9] for hit in answer.citations] == ["Noreen ha", "My sister"]


def test_the_newer_value_is_given_and_the_older_mentioned(life):
    text = life.ask("How much is the rent?").text
    assert text.index("975") < text.index("An earlier memory, of 1 July 2023, says “900 euros")


def test_code_works_out_how_long_ago(life):
    answer = life.ask(
        "How many days ago did I sprain my ankle?", short=True, now=datetime(2024, 8, 10)
    )
    assert (answer.text, answer.why.model) == ("10 days ago", None)
