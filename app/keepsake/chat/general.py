"""Telling a question about the world from one about the person's life."""

from keepsake.chat import intent
from keepsake.jobs import Job
from keepsake.models import ChatModel, Message

_LONGEST = 300
_EXAMPLES = {
    "Who painted the Mona Lisa?": "public",
    "What did Joanna give Nate for his birthday?": "private",
    "When is the boiler being serviced?": "private",
    "How long does an egg take to boil?": "public",
    "What is the alarm code?": "private",
    "When did Napoleon die?": "public",
    "Where does Priya work?": "private",
    "How much did the hotel in Lyon cost?": "private",
    "What is the longest river in Africa?": "public",
    "How many guests came to the party?": "private",
    "How many hearts does an octopus have?": "public",
    "when is parents evening": "private",
    "Why is the sky blue?": "public",
}
_OPENING = [
    Message(
        "system",
        "Say whether a question is public, which an encyclopedia could answer, or private, about "
        "somebody's own life, friends or things.",
    ),
    *(
        message
        for question, kind in _EXAMPLES.items()
        for message in (Message("user", question), Message("assistant", kind))
    ),
]


def is_about_the_world(question: str, model: ChatModel, job: Job) -> bool:
    """In doubt it is not: a guess about somebody's life is worse than declining."""
    if len(question) > _LONGEST or intent.is_personal(question):
        return False
    verdict = model.generate([*_OPENING, Message("user", question)], max_tokens=1, job=job)
    job.raise_if_cancelled()
    return verdict.text.strip().lower().startswith("pub")
