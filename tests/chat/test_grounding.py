from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.chat import grounding
from keepsake.chat.grounding import Known
from keepsake.chat.guard import Guard, Invented

MEMORY = "- Ana: On 2024-03-05 Dr Osei charged 2,340 pounds for two crowns, at 09:30."


@pytest.mark.parametrize(
    ("reply", "invented"),
    [
        ("Dr Osei charged 2340 pounds.", None),
        ("It was 2 crowns, on 5 March 2024 at 9:30.", None),
        ("Apparently it was Osei.", None),
        ("Yes.", None),
        ("On the 5th, in 2024.", None),
        ("It was three crowns.", "three"),
        ("It was 7 crowns.", "7"),
        ("It cost 2,440 pounds.", "2,440"),
        ("That was on 5 April 2024.", "April"),
        ("That was on a Friday.", "Friday"),
        ("It was Dr. Vance.", "Vance"),
        ("Jenkins charged for the crowns.", "Jenkins"),
        ("Jenkins", "Jenkins"),
        ("It came from Émile.", "Émile"),
    ],
)
def test_a_name_number_or_date_must_be_held(reply, invented):
    found = Known([MEMORY]).inventions(reply)
    assert found[:1] == ([reply.index(invented)] if invented else [])


def test_every_detail_is_in_a_cited_memory():
    lines = ["The boiler was serviced and the valve was changed.", "Weather is fine.", "Paid 180."]
    reply = "The boiler was serviced, and the worn valve changed, for 180."
    assert grounding.supporting(reply, "What was done?", lines) == [0, 2]


@pytest.mark.parametrize(
    ("question", "cited"),
    [("What brand is Grandpa's watch?", []), ("Is it Grandpa's watch or Dad's?", [0])],
)
def test_repeating_the_question_answers_only_a_choice(question, cited):
    assert grounding.supporting("Grandpa's watch", question, ["I have Grandpa's watch."]) == cited


WORDS = ["it", "was", "Osei", "Vance", "2,340", "2,440", "**two**", "five", "crowns.", "Sadly,"]


@given(st.lists(st.sampled_from(WORDS), max_size=8), st.integers(1, 6))
def test_the_guard_never_shows_an_invention_however_the_reply_is_cut(words, size):
    known, shown, reply = Known([MEMORY]), [], "so " + " ".join(words)
    guard = Guard(known, shown.append)
    with suppress(Invented):
        for start in range(0, len(reply), size):
            guard.add(reply[start : start + size])
    final = grounding.without_inventions(guard.text, known)
    guard.finish(final)
    assert not any(bad in "".join(shown) for bad in ("Vance", "2,4", "five", "*"))
    if not known.inventions(reply.replace("**", "")):
        assert "".join(shown) == final == reply.replace("**", "").strip()
