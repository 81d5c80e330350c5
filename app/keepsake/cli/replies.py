"""What the terminal shows around a reply: its sources, its grounds, and why it is so."""

from collections.abc import Sequence

from keepsake import explaining
from keepsake.cli.terminal import heading, say, say_hit, warn
from keepsake.records import Answer, Hit


def announce_sources(hits: Sequence[Hit]) -> None:
    if distinct := {hit.memory.id: hit.memory for hit in hits}:
        warn("\n  ".join([explaining.reading(len(distinct)), *map(heading, distinct.values())]))


def say_grounds(answer: Answer) -> None:
    for number, hit in enumerate(answer.citations, 1):
        say_hit(hit, label=f"[{number}] ", lines=9)
    if answer.general:
        say(f"({explaining.GENERAL}.)", dim=True)
    if answer.nearest:
        say(f"{explaining.NEAREST}:")
    for hit in answer.nearest:
        say_hit(hit)


def say_why(answer: Answer) -> None:
    say(f"\nWhy this answer: {explaining.reason(answer)}")
    if answer.why.considered:
        say(f"\nMemories: {explaining.retrieval(answer)}")
    for rank, one in enumerate(answer.why.considered, 1):
        budget = [f"budget: {explaining.BUDGETS[one.allowance].lower()}"]
        budget += [explaining.tokens(one.tokens)] if one.allowance != "nothing" else []
        budget += ["cited"] if explaining.is_cited(one, answer) else []
        say_hit(one.hit, label=f"{rank:>2}. ", lines=1)
        say(f"    {', '.join(budget)}")
    if figures := explaining.figures(answer):
        width = max(len(label) for label, _ in figures)
        say("".join(f"\n{label:<{width}}  {value}" for label, value in figures))
    if writer := explaining.writer(answer):
        say(writer)
