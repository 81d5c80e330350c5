"""Knowing, before the model is asked, that the memories hold no answer, and saying so."""

from dataclasses import replace

from keepsake.chat import evidence, grounding, intent, replies
from keepsake.chat.budget import judge, signals
from keepsake.chat.budget.candidates import Candidate
from keepsake.chat.gathering import Dossier
from keepsake.chat.request import Library, Request
from keepsake.records import Answer, Explanation, Hit, once_each

_NEAREST = 3
# On the reranker's scale, which runs from about -11.5 to 10.
_UNRELATED = -10.0


def refusal(request: Request, dossier: Dossier) -> Answer | None:
    """Its text is left to `worded`."""
    reason = None if request.attached else _reason(request.message, dossier)
    return Answer(request.message, "", True, why=Explanation(reason)) if reason else None


def worded(
    answer: Answer, dossier: Dossier, library: Library, read: list[Hit]
) -> tuple[Answer, list[Hit]]:
    """With the nearest memories. One whose author the text names counts as drawn on."""
    text, related = replies.NOT_FOUND, [c for c in dossier.likeliest if _is_related(c, dossier)]
    if answer.why.reason == replies.UNKNOWN:
        text = replies.nothing_about(_stranger(answer.question, dossier) or "")
    elif answer.why.reason == replies.SOMEBODY_ELSES and (other := _somebody_elses(dossier)):
        memory, related, read = other.hit.memory, [other, *related], [other.hit]
        text = replies.about_another("you" if library.is_mine(memory) else memory.author or "")
    nearest = once_each(one.hit for one in related)[:_NEAREST]
    return replace(answer, text=text, nearest=nearest), read


def _reason(message: str, dossier: Dossier) -> str | None:
    if not dossier.candidates:
        return replies.UNANSWERED
    if dossier.is_plainly_apt:
        return None
    answerable = dossier.answerable
    if answerable is not None and not any(_is_related(one, dossier) for one in dossier.candidates):
        return replies.UNANSWERED
    # A joke or a recipe is not to be made of whatever memory shares a word with the request.
    if intent.is_general(dossier.topic) and not dossier.names_somebody_known:
        best = dossier.likeliest[0]
        return None if best.relevance > 0 and judge.is_sure(answerable) else replies.UNANSWERED
    if judge.is_sure(answerable):
        return None
    if answerable is not None and answerable < judge.DOUBTFUL and _somebody_elses(dossier):
        return replies.SOMEBODY_ELSES
    if _stranger(message, dossier):
        return replies.UNKNOWN
    return replies.UNANSWERED if answerable is not None and answerable < judge.DOUBTFUL else None


def _stranger(message: str, dossier: Dossier) -> str | None:
    texts = [evidence.whole(hit) for hit in dossier.hits]
    # The policy has weighed the words that are missing, and only a name outweighs it.
    if dossier.answerable is not None and dossier.answerable >= judge.UNCERTAIN:
        return grounding.unknown_name(message, texts)
    return grounding.stranger(message, texts)


def _somebody_elses(dossier: Dossier) -> Candidate | None:
    """The memory that best answers the question, if another person says it of themselves."""
    best = max(dossier.candidates, key=lambda one: one.relevance + one.reading.margin)
    is_answer = best.relevance + best.reading.margin > 0
    return (
        best if is_answer and best.hit.memory.author and signals.is_somebody_elses(best) else None
    )


def _is_related(one: Candidate, dossier: Dossier) -> bool:
    if dossier.chances is not None and one.relevance > _UNRELATED:
        return True
    return grounding.shares(dossier.topic, evidence.whole(one.hit)) > 0
