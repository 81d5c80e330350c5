"""Chats that are off the record. They read the vault, and are held only in this process."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime

from keepsake.api.core import Core
from keepsake.chat import conversation
from keepsake.chat.answering import Answerer
from keepsake.chat.request import Request
from keepsake.records import Answer, Hit, Memory, Turn

# The id itself tells, so that no mix-up or restart can turn such a chat into a stored one.
PREFIX = "off-"


class Unrecorded:
    def __init__(self, core: Core, answerer: Answerer) -> None:
        self._core = core
        self._answerer = answerer
        # Each with the ids of the memories that its reply drew on.
        self._turns: defaultdict[str, list[tuple[Turn, set[str]]]] = defaultdict(list)

    def __contains__(self, conversation_id: str) -> bool:
        return conversation_id.startswith(PREFIX)

    def turns(self, conversation_id: str) -> list[Turn]:
        held = self._turns[conversation_id]
        wanted = {one for turn, ids in held for one in (*ids, *_named_by(turn.answer))}
        known = self._core.by_id([*wanted])
        for place, (turn, ids) in enumerate(held):
            if ids <= known.keys():
                held[place] = _brought_up_to_date(turn, known), ids
            else:
                blank = Answer(turn.answer.question, "")
                held[place] = replace(turn, answer=blank, erased=True), set()
        return [_minding_the_trash(turn) for turn, _ in held]

    def send(self, conversation_id: str, request: Request) -> Answer:
        earlier = self.turns(conversation_id)[-conversation.TURNS_RECALLED :]
        request = replace(request, earlier=earlier, off_the_record=True)
        answer, shown = self._answerer.answer(request)
        drawn_on = {hit.memory.id for hit in (*answer.citations, *shown)}
        if conversation_id in self._turns:
            self._turns[conversation_id].append(
                (Turn(datetime.now().astimezone(), answer), drawn_on)
            )
        return answer

    def end(self, conversation_id: str) -> None:
        self._turns.pop(conversation_id, None)
        self._core.models.forget()


def _named_by(answer: Answer) -> Iterable[str]:
    return (hit.memory.id for hit in (*answer.nearest, *(one.hit for one in answer.why.considered)))


def _brought_up_to_date(turn: Turn, known: Mapping[str, Memory]) -> Turn:
    """As a stored turn is read: with today's memories, and without those that were erased."""

    def is_edited(hit: Hit) -> bool:
        return known[hit.memory.id].body != hit.memory.body

    def fresh(hit: Hit) -> Hit:
        memory = known[hit.memory.id]
        if is_edited(hit):
            return replace(hit, memory=memory, start=0, end=len(memory.body))
        return replace(hit, memory=memory)

    was = turn.answer
    considered = (one for one in was.why.considered if one.hit.memory.id in known)
    answer = replace(
        was,
        citations=tuple(map(fresh, was.citations)),
        nearest=tuple(fresh(hit) for hit in was.nearest if hit.memory.id in known),
        why=replace(was.why, considered=tuple(replace(c, hit=fresh(c.hit)) for c in considered)),
    )
    outdated = turn.outdated or any(map(is_edited, was.citations))
    return replace(turn, answer=answer, outdated=outdated)


def _minding_the_trash(turn: Turn) -> Turn:
    """Not held, as a memory may come back from there."""
    answer = turn.answer
    nearest = tuple(hit for hit in answer.nearest if not hit.memory.trashed)
    outdated = turn.outdated or any(hit.memory.trashed for hit in answer.citations)
    return replace(turn, answer=replace(answer, nearest=nearest), outdated=outdated)
