"""Answers, and the conversations that hold them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, get_args

from keepsake.records.memories import Hit

# How much of a memory the model reads: "context" is the passage with its neighbours.
Allowance = Literal["nothing", "sentence", "passage", "context"]
ALLOWANCES: tuple[Allowance, ...] = get_args(Allowance)


@dataclass(frozen=True, slots=True)
class Considered:
    """A memory that was retrieved for a question, and the budget that it got."""

    hit: Hit
    allowance: Allowance = "nothing"
    tokens: int = 0

    def as_json(self) -> dict[str, Any]:
        budget = {"allowance": self.allowance, "tokens": self.tokens}
        return {"id": self.hit.memory.id, "score": round(self.hit.score, 4)} | budget


@dataclass(frozen=True, slots=True)
class Explanation:
    """Why this answer."""

    # How it came about, in a sentence that holds nothing of the question or of any memory.
    reason: str = ""
    # Best first.
    considered: tuple[Considered, ...] = ()
    # Each step with its milliseconds, in order.
    timings: tuple[tuple[str, float], ...] = ()
    # The chat model that wrote it. None if code did.
    model: str | None = None

    def as_json(self) -> dict[str, Any]:
        return {
            "reason": self.reason,
            "considered": [one.as_json() for one in self.considered],
            "timings": {step: round(ms, 1) for step, ms in self.timings},
            "model": self.model,
        }


@dataclass(frozen=True, slots=True)
class Answer:
    question: str
    text: str
    # The memories did not hold the answer, and the text says so.
    abstained: bool = False
    citations: tuple[Hit, ...] = ()
    # The person pressed Stop; the text is what had been written by then.
    stopped: bool = False
    prompt_tokens: int = 0
    first_token_ms: float = 0.0
    ms: float = 0.0
    # The ids of the facts that it was given from.
    facts: tuple[int, ...] = ()
    # The person asked to forget something. Nothing happens to these unless they confirm.
    to_forget: tuple[Hit, ...] = ()
    # It is the model's general knowledge, and rests on no memory.
    general: bool = False
    # If it abstained: the memories that came closest.
    nearest: tuple[Hit, ...] = ()
    why: Explanation = Explanation()

    def as_json(self) -> dict[str, Any]:
        return {
            "question": self.question,
            "answer": self.text,
            "abstained": self.abstained,
            "citations": [hit.as_json() for hit in self.citations],
            "facts": list(self.facts),
            "to_forget": [hit.memory.id for hit in self.to_forget],
            "general": self.general,
            "nearest": [hit.as_json() for hit in self.nearest],
            "why": self.why.as_json(),
            "prompt_tokens": self.prompt_tokens,
            "first_token_ms": round(self.first_token_ms, 1),
            "ms": round(self.ms, 1),
        }


@dataclass(frozen=True, slots=True)
class Conversation:
    id: str
    title: str
    updated: datetime
    # It is held by this process alone, and nothing of it reaches the vault.
    off_the_record: bool = False


@dataclass(frozen=True, slots=True)
class Turn:
    """One message of the person's (`answer.question`) and Keepsake's reply to it."""

    time: datetime
    answer: Answer
    # A memory it cited has been edited or trashed since.
    outdated: bool = False
    id: int = 0
    # 1 for approval, -1 for a rebuttal, 0 for neither.
    feedback: int = 0
    # The reply drew on something that has been erased, and is gone too.
    erased: bool = False
