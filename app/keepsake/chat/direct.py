"""The replies that code gives by itself, because a model could only make them slower or wrong."""

from collections.abc import Sequence
from dataclasses import replace

from keepsake.chat import evidence, gallery, grounding, intent, recounting, replies
from keepsake.chat.request import Facts, Library, Request
from keepsake.days import WEEKDAY_NAMES, describe_day
from keepsake.knowledge import questions, sentences
from keepsake.knowledge.attributes import INSTRUCTION
from keepsake.recall import clues
from keepsake.recall.search import Query
from keepsake.records import ME, Answer, Fact, Hit, Memory

_MOST_LOOKED_THROUGH = 200


class Direct:
    def __init__(self, library: Library, facts: Facts) -> None:
        self._library = library
        self._facts = facts

    def reply(self, request: Request, kind: intent.Intent) -> Answer | None:
        message = request.message
        if request.attached:
            if kind == "question" and not request.is_wordless:
                return None
            text = replies.attachments_kept(request.attached)
            return Answer(message, text, citations=tuple(request.attached))
        if wish := gallery.wish(message, request.today):
            found = self._browse(request, wish)
            return Answer(
                message, wish.reply(len(found)), not found, (*found[: gallery.MOST_SHOWN],)
            )
        if (thing := intent.to_forget(message)) is not None:
            found = self._about(request, thing)
            return Answer(message, replies.to_forget(len(found)), to_forget=tuple(found))
        if request.earlier and questions.asks_why(message):
            return self._grounds(message, request.earlier[-1].answer)
        if fixed := _fixed_reply(request, kind):
            return Answer(message, fixed)
        return self._from_facts(request) if kind == "question" else None

    def instructions(self, request: Request) -> list[str]:
        """A short answer is for programs, whose format they must not change."""
        known = [] if request.short else self._facts.known(ME, INSTRUCTION)
        return [fact.value for fact in known if fact.status == "current"]

    def _from_facts(self, request: Request) -> Answer | None:
        asked = questions.understand(request.message, request.today)
        subject = asked and recounting.subject_meant(asked.person, self._facts.subjects())
        if not asked or not subject:
            return None
        known = self._facts.fresh(subject, asked.attribute.name, request.job)
        if not (found := questions.answering(asked, known)):
            return None
        latest = max((fact.valid_from for fact in found if fact.valid_from), default=None)
        rivals = [
            fact
            for fact in known
            if fact.status == "minority" and (not latest or (fact.valid_from or latest) >= latest)
        ]
        return Answer(
            request.message,
            questions.reply(asked, found, rivals, request.short),
            citations=self._sources(found),
            facts=tuple(fact.id for fact in found),
        )

    def _grounds(self, message: str, last: Answer) -> Answer:
        """For a fact, the whole chain of values that it is part of."""
        known = self._facts.known() if last.facts else []
        keys = {(fact.subject, fact.attribute) for fact in known if fact.id in last.facts}
        chain = [f for f in known if (f.subject, f.attribute) in keys and f.status != "archived"]
        hits = self._sources(chain, every=True) or last.citations
        if not hits:
            return Answer(message, replies.NO_GROUNDS)
        text = recounting.chain(hits, [self._library.is_mine(hit.memory) for hit in hits])
        return Answer(message, text, citations=hits)

    def _sources(self, found: Sequence[Fact], every: bool = False) -> tuple[Hit, ...]:
        quotes = recounting.sources(found, every)
        held = self._library.by_id([memory_id for memory_id, _ in quotes])
        return tuple(recounting.cited(held[one], quote) for one, quote in quotes if one in held)

    def _about(self, request: Request, thing: str) -> list[Hit]:
        """The memories that hold all its words. "Forget that" means what was said last."""
        if not thing and not request.earlier:
            return []
        if not thing and (cited := request.earlier[-1].answer.citations):
            return list(cited)
        thing = thing or request.earlier[-1].answer.question
        query = Query(thing, _MOST_LOOKED_THROUGH, today=request.today)
        return [
            hit
            for hit in self._library.search(query, request.job, False)
            if hit.memory.id != request.stored_as and grounding.covers(thing, evidence.whole(hit))
        ]

    def _browse(self, request: Request, wish: gallery.Wish) -> list[Hit]:
        library = self._library
        if not wish.words:
            return [*map(_entire, library.newest(wish.where, gallery.MOST_SHOWN + 1))]
        if clues.find(wish.said):
            hits = library.search(Query(wish.said, today=request.today), request.job, False)
            for clue in (hit for hit in hits if hit.is_clue):
                if occasion := library.occasion_of(clue.memory.id):
                    during = replace(wish.where, since=occasion.first, until=occasion.last)
                    return [*map(_entire, library.newest(during, gallery.MOST_SHOWN + 1))]
        query = Query(wish.words, _MOST_LOOKED_THROUGH, wish.where, request.today)
        hits = library.search(query, request.job, False)
        return [hit for hit in hits if grounding.covers(wish.words, evidence.whole(hit))]


def _fixed_reply(request: Request, kind: intent.Intent) -> str | None:
    """For what the model could only get wrong."""
    message = request.message
    if intent.asks_the_date(message):
        weekday = WEEKDAY_NAMES[request.today.weekday()]
        return f"Today is {weekday}, {describe_day(request.today)}."
    promise = None
    if request.in_conversation and sentences.is_instruction(message):
        promise = replies.WILL_DO
    elif request.earlier and kind == "small talk" and intent.is_rebuttal(message):
        promise = replies.SORRY
    elif request.in_conversation and kind == "statement" and intent.is_plain_fact(message):
        promise = replies.REMEMBERED
    return replies.NOT_KEPT if promise and request.off_the_record else promise


def _entire(memory: Memory) -> Hit:
    return Hit(memory, 0, len(memory.body))
