import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from keepsake.api.feedback import note_silence, rate
from keepsake.errors import KeepsakeError, NotFound
from keepsake.recall.routing import Router
from keepsake.store import conversations, history, topics
from tests.topical import add, answer, change, erase, fill, notes, rows, scratch_database

SILENCE = None
reactions = st.lists(
    st.tuples(st.integers(0, 7), st.sampled_from([1, -1, 0, SILENCE])), max_size=20
)


class Chat:
    def __init__(self, database, memories):
        self.database, self.router = database, Router()
        self.numbers = fill(database, notes(memories))

    def react(self, turn, feedback):
        with self.database.write() as sql:
            note_silence(sql, turn) if feedback is SILENCE else rate(sql, turn, feedback)

    def answered(self, cited, feedback, shown=()):
        self.react(turn := answer(self.database, cited, shown), feedback)
        return turn

    def favour(self, numbers=None):
        with self.database.read() as sql:
            return self.router.favour(sql, np.array(numbers or self.numbers))


@pytest.fixture
def chat():
    with scratch_database() as database:
        yield Chat(database, 150)


@pytest.mark.parametrize("feedback", [1, -1])
def test_feedback_weakens_along_the_path(chat, feedback):
    assert not chat.favour().any()
    chat.answered([1], feedback, shown=[2])
    with chat.database.read() as sql:
        paths = {path[-1]: path for path in topics.paths(sql, chat.numbers)}
    shared = [sum(np.equal(paths[number], paths[1])) for number in chat.numbers]
    by_kinship = sorted(set(zip(shared, feedback * chat.favour(), strict=True)))
    assert by_kinship[0] == (0, 0)
    assert len(by_kinship) == len(set(shared)) > 2
    assert np.all(np.diff([favour for _, favour in by_kinship]) > 0)


@settings(max_examples=30)
@given(reactions, st.sampled_from([1, -1]))
def test_a_rating_is_bounded_idempotent_and_taken_back_exactly(earlier, feedback):
    with scratch_database() as database:
        chat = Chat(database, 8)
        turns = [answer(database, [1, 1 + index]) for index in range(8)]
        for index, reaction in [*earlier, (3, 0)]:
            chat.react(turns[index], reaction)
            assert np.abs(chat.favour()).max() <= 0.5
        before = chat.favour()
        chat.react(turns[3], feedback)
        rated = chat.favour()
        assert feedback * (rated - before)[0] > 0
        chat.react(turns[3], feedback)
        chat.react(turns[3], SILENCE)
        assert np.array_equal(chat.favour(), rated)
        chat.react(turns[3], -feedback)
        chat.react(turns[3], 0)
        assert np.array_equal(chat.favour(), before)


def test_endless_approval_stays_within_the_bound(chat):
    for _ in range(40):
        chat.answered(chat.numbers, 1)
    assert 0.49 < chat.favour().max() <= 0.5


@pytest.mark.parametrize("feedback", [1, -1])
def test_silence_lets_a_weight_fade_but_not_turn(chat, feedback):
    chat.answered([1], feedback)
    fading = []
    for _ in range(30):
        turn = chat.answered([1], SILENCE)
        fading.append(feedback * chat.favour()[0])
    assert np.all(np.diff(fading) < 0)
    assert 0 < fading[-1] < fading[0] / 10
    chat.react(turn, SILENCE)
    assert feedback * chat.favour()[0] == fading[-1]


def test_feedback_outlasts_a_rebuild_and_its_conversation(chat):
    chat.answered([1], -1)
    before = chat.favour()[0]
    old_topics = set(rows(chat.database, "SELECT id FROM topics"))
    with chat.database.write() as sql:
        conversations.delete(sql, "chat")
    fill(chat.database, notes(200))
    assert old_topics.isdisjoint(rows(chat.database, "SELECT id FROM topics"))
    assert chat.favour()[0] == before < 0


def test_a_memory_without_a_vector_has_its_own_weight(chat):
    unembedded = add(chat.database, ["The spare key is with Odile."])
    chat.answered(unembedded, 1)
    assert chat.favour(unembedded)[0] > 0


def test_correcting_or_erasing_a_rebutted_memory_clears_its_path(chat):
    chat.answered([1, 2], -1)
    assert chat.favour().any()
    change(chat.database, 1, text="The garden: no hedge after all.")
    erase(chat.database, 2)
    assert not chat.favour().any()


def test_a_rating_shows_on_its_turn_and_once_in_the_history(chat):
    turn = chat.answered([1], -1)
    chat.react(turn, -1)
    uncited = chat.answered([], 1)
    with chat.database.read() as sql:
        shown = [(each.id, each.feedback) for each in conversations.turns(sql, "chat")]
        assert history.is_intact(sql)
        assert [revision.action for revision in history.of_memory(sql, 1)] == ["rebut"]
    assert shown == [(turn, -1), (uncited, 1)]
    assert rows(chat.database, "SELECT action FROM history") == [("rebut",), ("approve",)]


def test_bad_feedback_is_refused(chat):
    with pytest.raises(NotFound):
        chat.react(99, 1)
    with pytest.raises(KeepsakeError, match="1, -1 or 0"):
        chat.answered([1], 5)
