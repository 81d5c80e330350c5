"""Answers with every part filled in by hand, given in place of those that would be worked out."""

from dataclasses import replace

from keepsake import Answer, Considered, Explanation, Hit
from keepsake.chat.answering import Answerer

TIMINGS = (("search", 38.2), ("reading", 1240.0))


def hit(memory, words=None, score=0.0):
    start = memory.body.index(words) if words else 0
    return Hit(memory, start, start + len(words or memory.body), score)


def cited(source, *unread, text="With Odile."):
    considered = (Considered(source, "sentence", 17), *map(Considered, unread))
    why = Explanation("One memory says so.", considered, TIMINGS, "Tiny")
    times = {"prompt_tokens": 212, "first_token_ms": 900.0, "ms": 1500.0}
    return Answer("", text, citations=(source,), why=why, **times)


def declined(*nearest):
    why = Explanation("No memory holds it.", tuple(map(Considered, nearest)), TIMINGS[:1])
    return Answer("", "I do not know.", abstained=True, nearest=nearest, why=why)


def general(*unread, model="Tiny"):
    why = Explanation("It is not about you.", tuple(map(Considered, unread)), TIMINGS, model)
    return Answer("", "Paris.", general=True, why=why)


def script(monkeypatch, *answers, meanwhile=lambda: None):
    """One for each message. `meanwhile` runs between the sources and the first word."""
    waiting = list(answers)

    def answer(_, request):
        given = replace(waiting.pop(0), question=request.message)
        read = [one.hit for one in given.why.considered if one.allowance != "nothing"]
        if read and request.on_sources:
            request.on_sources(read)
        meanwhile()
        if request.on_text:
            request.on_text(given.text)
        return given, read

    monkeypatch.setattr(Answerer, "answer", answer)
