"""How a message depends on the turns before it."""

import textwrap
from collections.abc import Sequence

from keepsake.chat import intent
from keepsake.records import Turn

TURNS_RECALLED = 8
_AT_A_TIME = 4


def leading_up_to(message: str, earlier: Sequence[Turn]) -> list[Turn]:
    """The turns that a follow-up depends on, back to the last one that stood alone."""
    turns: list[Turn] = []
    depends = intent.is_follow_up(message)
    for turn in reversed(earlier):
        said = turn.answer.question
        if depends and intent.classify(said) != "small talk":
            turns.insert(0, turn)
            depends = intent.is_follow_up(said)
    return turns


def continues_general(message: str, earlier: Sequence[Turn]) -> bool:
    """As "And when did he die?" does after a question about a painter."""
    before = leading_up_to(message, earlier)
    if not before or intent.classify(message) == "small talk" or intent.is_personal(message):
        return False
    return before[-1].answer.general


def steady(earlier: Sequence[Turn]) -> Sequence[Turn]:
    """Old turns go several at a time: each going means reading all the others again."""
    if len(earlier) < TURNS_RECALLED:
        return earlier
    first = next((n for n, turn in enumerate(earlier[:_AT_A_TIME]) if not turn.id % _AT_A_TIME), 0)
    return earlier[first:]


def question_answered(message: str, earlier: Sequence[Turn]) -> str | None:
    """The question that a bare correction ("No, it's Dr Singh") answers, to keep as its title."""
    if intent.classify(message) != "statement" or not intent.is_bare_correction(message):
        return None
    said = (turn.answer.question for turn in reversed(earlier))
    latest = next((text for text in said if intent.classify(text) != "small talk"), "")
    if intent.classify(latest) != "question":
        return None
    position = max(n for n, turn in enumerate(earlier) if turn.answer.question == latest)
    chain = [turn.answer.question for turn in leading_up_to(latest, earlier[:position])]
    return summary(" ".join([*chain[:1], latest]), 120)


def title(opening: str) -> str:
    return summary(opening, 60)


def summary(text: str, length: int) -> str:
    return textwrap.wrap(text[: 2 * length], length, max_lines=1, placeholder="…")[0]
