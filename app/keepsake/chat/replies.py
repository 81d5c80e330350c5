"""What Keepsake says in its own words, and the reasons that it gives under "Why this answer"."""

from collections.abc import Sequence

from keepsake.chat import corrections
from keepsake.chat.budget.candidates import Candidate
from keepsake.days import describe_day
from keepsake.records import Hit

NOT_FOUND = "I can't find that in your memories."
REMEMBERED = "Got it, I'll remember that."
WILL_DO = "I will. You can take that back under About me."
NOT_KEPT = "Understood. This chat is off the record, so I won't remember that."
UNSURE = "I am not sure of this, so do check the source."
NO_GROUNDS = "That didn't come from your memories."
SORRY = (
    "Sorry about that. I'll trust that source less. Tell me what is right and I'll remember it, "
    "or correct the memory itself."
)

# A reason is stored with its reply, and holds nothing that an erasure would have to find.
FROM_MEMORIES = (
    "The model answered from the memories that it read, and its reply was checked against them."
)
QUOTED = "The model's reply was not borne out by the memories, so the likeliest one is quoted."
CONTRADICTED = "One memory says so and another denies it, so both are quoted."
UNANSWERED = "None of the memories found appears to answer the question."
SOMEBODY_ELSES = "The memories that match the question are about somebody else."
UNKNOWN = "The question names somebody or something that none of the memories found mentions."
DOUBTED = "The model read the likeliest memories and found no answer in them."
UNSUPPORTED = "The model's reply was not borne out by the memories, and was withdrawn."
GENERAL = "This is not about your life, so the model answered from what it learnt in training."
CONVERSED = "This asks nothing of your memories, so none were read."
DIRECT = "This needed no search for an answer."
FROM_FACTS = "A fact about this is known, and was given with its sources."
STOPPED = "You stopped this reply."


def nothing_about(stranger: str) -> str:
    return f"I can't find anything about “{stranger}” in your memories."


def to_forget(count: int) -> str:
    if not count:
        return "I can't find anything about that to forget."
    found = "one memory" if count == 1 else f"{count} memories"
    return f"I found {found} about that. Nothing is forgotten until you confirm."


def attachments_kept(hits: Sequence[Hit]) -> str:
    return f"Got it, I'll remember {'that' if len(hits) == 1 else f'those {len(hits)}'}."


def about_another(author: str) -> str:
    return f"{NOT_FOUND} The nearest one is about {author}."


def disagreeing(other: Candidate, current: Candidate) -> str:
    time = other.hit.memory.time
    is_earlier = corrections.moment(other.hit) < corrections.moment(current.hit)
    which = "An earlier" if time and is_earlier else "Another"
    return f"{which} memory{f', of {describe_day(time)},' if time else ''} says “{other.marked}”."


def contradiction(later_affirms: bool, quotations: str, short: bool) -> str:
    verdict = "Yes" if later_affirms else "No"
    if short:
        return f"{verdict}, but your memories differ"
    return f"{verdict}, going by the later of two memories that differ.\n\n{quotations}"
