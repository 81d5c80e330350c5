"""Approval, rebuttal and silence: what the person made of an answer."""

from keepsake.errors import KeepsakeError
from keepsake.records import ME
from keepsake.store import conversations, history, ratings
from keepsake.store.database import Sql

_ACTIONS = {1: "approve", -1: "rebut", 0: "unrate"}


def rate(sql: Sql, turn_id: int, feedback: int) -> None:
    """Replaces the turn's rating: 1 approves, -1 rebuts, and 0 takes either back."""
    if feedback not in _ACTIONS:
        raise KeepsakeError(f"Feedback must be 1, -1 or 0, not {feedback!r}.")
    earlier = conversations.feedback_on(sql, turn_id)
    if feedback == earlier:
        return
    cited = conversations.cited_by(sql, turn_id)
    conversations.set_feedback(sql, turn_id, feedback)
    ratings.rate(sql, turn_id, cited, feedback)
    before, after = {"feedback": earlier}, {"feedback": feedback, "turn": turn_id}
    for number in cited or (None,):
        history.append(sql, ME, _ACTIONS[feedback], number, before, after)


def note_silence(sql: Sql, turn_id: int) -> None:
    """The person went on without rating, so the weights of what the turn cited fade a little."""
    if (cited := conversations.cited_by(sql, turn_id)) and not conversations.feedback_on(
        sql, turn_id
    ):
        ratings.note_silence(sql, turn_id, cited)
