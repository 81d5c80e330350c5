"""Answers from facts, which code gives in full: what holds, what held when, and why."""

from collections.abc import Sequence

from keepsake.days import describe_day
from keepsake.recall import english
from keepsake.records import ME, Fact, Hit, Memory

_MOST_CITED = 4


def subject_meant(person: str, subjects: Sequence[str]) -> str | None:
    """None if nobody has that name, or several do."""
    if person == ME:
        return ME
    wanted = set(english.words(person))
    matching = [subject for subject in subjects if wanted <= set(english.words(subject))]
    return matching[0] if len(matching) == 1 else None


def sources(found: Sequence[Fact], every: bool = False) -> list[tuple[str, str]]:
    """Memory ids and quotes: each fact's first and latest source, or all of them."""
    ends = (fact.sources if every else (fact.sources[0], fact.sources[-1]) for fact in found)
    quotes = {quote.memory: quote.text for some in ends for quote in some}
    return list(quotes.items())[-(3 * _MOST_CITED if every else max(_MOST_CITED, len(found))) :]


def cited(memory: Memory, quote: str) -> Hit:
    start = max(memory.body.find(quote), 0)
    return Hit(memory, start, start + len(quote))


def chain(hits: Sequence[Hit], is_mine: Sequence[bool]) -> str:
    lines = []
    for hit, mine in zip(hits, is_mine, strict=True):
        memory = hit.memory
        when = f"On {describe_day(memory.time)}" if memory.time else "At some time"
        who = "you wrote" if mine else f"{memory.author or 'a ' + memory.kind} said"
        said = " ".join(hit.passage.split())
        lines.append(f"{when} {who}: “{said if len(said) <= 300 else said[:300] + '…'}”")
    return "\n\n".join(lines)
