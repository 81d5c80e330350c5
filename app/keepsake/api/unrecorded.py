"""Chats that are off the record. They read the vault, and are held only in this process."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from keepsake.api.core import Core
from keepsake.chat import conversation
from keepsake.chat.answering import Answerer
from keepsake.chat.request import Request
from keepsake.ingest import writing
from keepsake.jobs import Job
from keepsake.records import Answer, Turn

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
        known = self._core.by_id([one for _, ids in held for one in ids]).keys()
        for place, (turn, ids) in enumerate(held):
            if not ids <= known:
                blank = Answer(turn.answer.question, "")
                held[place] = replace(turn, answer=blank, erased=True), set()
        return [turn for turn, _ in held]

    def send(
        self, conversation_id: str, message: str, on_text: Callable[[str], None] | None, job: Job
    ) -> Answer:
        earlier = self.turns(conversation_id)[-conversation.TURNS_RECALLED :]
        message = writing.checked_text(message).strip()
        request = Request(message, job, on_text, earlier=earlier, off_the_record=True)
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
