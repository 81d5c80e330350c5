"""The words in which the window and the terminal both explain an answer."""

from keepsake.records import Allowance, Answer, Considered

GENERAL = "General knowledge, not from your memories"
NEAREST = "Not an answer, but these memories came nearest"
BUDGETS: dict[Allowance, str] = {
    "nothing": "Nothing",
    "sentence": "Best sentence",
    "passage": "Passage",
    "context": "Passage with neighbours",
}


def reason(answer: Answer) -> str:
    return answer.why.reason or "No reason was kept for this reply."


def reading(memories: int) -> str:
    return f"Reading {memories} {'memory' if memories == 1 else 'memories'}…"


def retrieval(answer: Answer) -> str:
    considered = answer.why.considered
    read = sum(one.allowance != "nothing" for one in considered)
    return f"{len(considered)} retrieved, {read or 'none'} read"


def is_cited(one: Considered, answer: Answer) -> bool:
    return any(hit.memory.id == one.hit.memory.id for hit in answer.citations)


def tokens(count: int) -> str:
    return f"{count:,} {'token' if count == 1 else 'tokens'}"


def figures(answer: Answer) -> list[tuple[str, str]]:
    """Each step's time, then the totals, as label and value. What was not measured is left out."""
    steps = [(step[:1].upper() + step[1:], _duration(ms)) for step, ms in answer.why.timings]
    totals = [("First word", answer.first_token_ms), ("In all", answer.ms)]
    prompt = [("Prompt", tokens(answer.prompt_tokens))] if answer.prompt_tokens else []
    return [*steps, *((label, _duration(ms)) for label, ms in totals if ms), *prompt]


def writer(answer: Answer) -> str:
    """Empty for a reply whose explanation was not kept."""
    if answer.why.model:
        return f"Written by {answer.why.model}"
    return "Written by Keepsake itself, without the chat model" if answer.why.reason else ""


def _duration(ms: float) -> str:
    if ms < 1:
        return "under 1 ms"
    return f"{ms:.0f} ms" if round(ms) < 1000 else f"{ms / 1000:.1f} s"
