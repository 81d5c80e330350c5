import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.models.reply import Reply


def write(text, start="", stop=(), step=1):
    """What is kept of `text` when it arrives `step` bytes at a time. The stream must match."""
    pieces, data = [], text.encode()
    reply = Reply(start, stop, pieces.append)
    for position in range(0, len(data), step):
        if not reply.ended:
            reply.add(data[position : position + step])
    result = reply.finish()
    assert "".join(pieces) == result
    return result


@given(st.text(max_size=100), st.integers(1, 5))
def test_characters_arrive_whole(text, step):
    assert write(text, step=step) == text


@given(st.text("ab\n", max_size=30), st.text("ab\n", min_size=1, max_size=4), st.integers(1, 5))
def test_no_part_of_a_stop_string_is_sent(text, stop, step):
    assert write(text, stop=[stop], step=step) == text.split(stop)[0]


def test_the_given_start_is_included_and_cannot_stop_the_reply():
    assert write(" Lisbon\nMore", start="Answer\n:", stop=["\n"]) == "Answer\n: Lisbon"


def test_text_is_sent_before_the_reply_ends():
    pieces = []
    Reply("", (), pieces.append).add(b"Lisbon")
    assert "".join(pieces) == "Lisbon"


@pytest.mark.parametrize("step", [1, 4])
@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Ana has a cat. " * 50, "Ana has a cat."),
        ("Jo has a rat. " + "Ana has a cat. " * 50, "Jo has a rat. Ana has a cat."),
        ("It was " + "very " * 100, "It was very"),
    ],
)
def test_a_loop_ends_the_reply_without_its_repetitions(text, kept, step):
    assert write(text, step=step).rstrip() == kept


def test_a_list_that_repeats_names_and_dates_is_no_loop():
    text = "".join(f"- 2023-05-{day:02}: dentist with Dr Rao in Lisbon\n" for day in range(1, 20))
    assert write(text) == text
