import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from keepsake.models import lookup, parking
from keepsake.models.parking import Parked, Parking


def test_the_longest_match_beats_the_latest():
    assert lookup.guess([1, 2, 3, 4, 5, 9, 2, 7, 7, 7, 1, 2]) == [3, 4, 5]
    assert lookup.guess([1, 2, 3]) == []


@given(st.lists(st.integers(0, 3), min_size=1, max_size=30))
def test_a_guess_is_something_that_followed_the_last_token(tokens):
    guessed = [tokens[-1], *lookup.guess(tokens)]
    assert any(tokens[start : start + len(guessed)] == guessed for start in range(len(tokens)))


def test_what_leaves_the_parking_unused_is_overwritten(monkeypatch):
    monkeypatch.setattr(parking, "_MOST_BYTES", 25)
    lot, parked = Parking(), [Parked([n, n], np.ones(10, np.uint8)) for n in range(3)]
    for one in parked:
        lot.add(one)
    assert lot.take([0, 0], 2) is None
    assert lot.take([1, 1, 5], 2) is parked[1]
    lot.clear()
    assert [one.state.any() for one in parked] == [False, True, False]
