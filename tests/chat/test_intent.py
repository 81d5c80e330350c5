import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.chat import intent


@pytest.mark.parametrize(
    ("message", "kind", "is_evidence"),
    [
        ("Hi there!", "small talk", False),
        ("Good morning, how are you today?", "small talk", False),
        ("ok thanks, that's really helpful", "small talk", False),
        ("What can you do?", "small talk", False),
        ("👍", "small talk", False),
        ("Hi! Where did I park?", "question", False),
        ("where did i park", "question", False),
        ("Who am I?", "question", False),
        ("Tell me about Dr. Okafor.", "question", False),
        ("wifi password", "question", False),
        ("When does v2.1 ship?", "question", False),
        ("I moved to Porto.", "statement", True),
        ("No, the code is 4411", "statement", True),
        ("Great Dane puppies arrive on Monday", "statement", True),
        ("When I was ten we lived in Cork.", "statement", True),
        ("Ana called", "statement", True),
        ("明天去北京开会", "statement", True),
        ("Can you remember that my locker is 12?", "statement", True),
        ("I adopted a cat. What should I feed her?", "question", True),
        ("My sister is vegan, what could I cook?", "question", True),
    ],
)
def test_what_a_message_is(message, kind, is_evidence):
    assert (intent.classify(message), intent.noise(message) is None) == (kind, is_evidence)


@pytest.mark.parametrize(
    ("message", "follows"),
    [
        ("and when was that?", True),
        ("Why?", True),
        ("How much did it cost?", True),
        ("What about Melanie?", True),
        ("Who went with her?", True),
        ("For how long?", True),
        ("What did Ana give her brother?", False),
        ("Where is the spare key?", False),
        ("Where do I live?", False),
        ("Is there a dentist appointment coming up?", False),
        ("What was that restaurant in Lisbon?", False),
    ],
)
def test_what_depends_on_the_turn_before(message, follows):
    assert intent.is_follow_up(message) == follows


@given(st.text(min_size=1))
def test_a_statement_is_never_marked_as_noise(message):
    assert intent.noise(message) != "statement"
    assert intent.is_follow_up(message) in (True, False)
