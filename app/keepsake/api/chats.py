"""`vault.chats`: stored conversations."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from keepsake.api import attaching, feedback, unrecorded
from keepsake.api.core import Core
from keepsake.api.unrecorded import Unrecorded
from keepsake.chat import conversation, intent
from keepsake.chat.answering import Answerer
from keepsake.chat.request import Request
from keepsake.errors import Cancelled, KeepsakeError
from keepsake.ingest import writing
from keepsake.jobs import Job
from keepsake.knowledge import sentences
from keepsake.records import Answer, Changes, Conversation, Hit, Record, Turn
from keepsake.store import conversations, memories


class Chats:
    def __init__(self, core: Core, answerer: Answerer) -> None:
        self._core = core
        self._database = core.database
        self._answerer = answerer
        self._unrecorded = Unrecorded(core, answerer)

    def start(self, *, off_the_record: bool = False) -> Conversation:
        prefix, title = (
            (unrecorded.PREFIX, "Off the record") if off_the_record else ("", "New chat")
        )
        now = datetime.now().astimezone()
        return Conversation(prefix + secrets.token_hex(8), title, now, off_the_record)

    def all(self) -> list[Conversation]:
        with self._database.read() as sql:
            return conversations.latest_first(sql)

    def turns(self, conversation_id: str) -> list[Turn]:
        if conversation_id in self._unrecorded:
            return self._unrecorded.turns(conversation_id)
        with self._database.read() as sql:
            return conversations.turns(sql, conversation_id)

    def send(
        self,
        conversation_id: str,
        message: str,
        *,
        attachments: str | Path | Iterable[str | Path] = (),
        on_text: Callable[[str], None] | None = None,
        on_sources: Callable[[Sequence[Hit]], None] | None = None,
        job: Job | None = None,
    ) -> Answer:
        job, paths = job or Job(), writing.resolved(attachments)
        if conversation_id in self._unrecorded:
            if paths:
                raise KeepsakeError(
                    "Files would be imported, so they cannot be sent off the record."
                )
            request = Request(
                writing.checked_text(message).strip(), job, on_text, on_sources=on_sources
            )
            return self._unrecorded.send(conversation_id, request)
        # Files sent without a word are a turn too, which states nothing itself.
        is_wordless = bool(paths) and not message.strip()
        message = ", ".join(path.name for path in paths) if is_wordless else message
        message = writing.checked_text(message).strip()
        noise = "attachment" if is_wordless else intent.noise(message)
        attached = attaching.take_in(self._core, paths, None if noise else message, job)
        now = datetime.now().astimezone()
        record = Record(
            message, "message", time=now, thread=conversations.thread_of(conversation_id)
        )
        title = conversation.title(message)
        # The message is stored first, so that it is kept whatever becomes of the reply.
        with self._database.write() as sql:
            earlier = conversations.turns(sql, conversation_id, last=conversation.TURNS_RECALLED)
            if earlier and _went_unanswered(earlier[-1], message):
                turn = earlier.pop().id
                number = conversations.message_of(sql, turn)
            else:
                record = replace(record, title=conversation.question_answered(message, earlier))
                if earlier and intent.is_rebuttal(message):
                    feedback.rate(sql, earlier[-1].id, -1)
                elif earlier:
                    feedback.note_silence(sql, earlier[-1].id)
                number = writing.add_typed(sql, record, noise=noise)
                turn = conversations.begin_turn(sql, conversation_id, title, number, now)
            stored = memories.get(sql, number)
        answer, shown = self._answerer.answer(
            Request(
                message,
                job,
                on_text,
                earlier=earlier,
                stored_as=stored.id,
                attached=attached,
                is_wordless=is_wordless,
                on_sources=on_sources,
            )
        )
        with self._database.write() as sql:
            conversations.finish_turn(sql, turn, answer, shown)
        # After the reply, which need not wait for it, and before anything else can be asked.
        if sentences.instructions(stored) or (not noise and sentences.candidates(stored)):
            with suppress(Cancelled):
                self._core.facts.take_in([number], job)
        return answer

    def rate(self, turn_id: int, rating: int) -> None:
        """1 approves of an answer, -1 rebuts it, and 0 takes either back."""
        with self._database.write() as sql:
            feedback.rate(sql, turn_id, rating)

    def rename(self, conversation_id: str, title: str) -> None:
        with self._database.write() as sql:
            conversations.rename(sql, conversation_id, writing.checked_text(title).strip())

    def delete(self, conversation_id: str) -> Changes:
        if conversation_id in self._unrecorded:
            self._unrecorded.end(conversation_id)
            return Changes()
        with self._database.write() as sql:
            updates = [(n, {"trashed": True}) for n in conversations.delete(sql, conversation_id)]
            return writing.apply(sql, updates, "trash", "Moved the chat's messages to the trash")


def _went_unanswered(turn: Turn, message: str) -> bool:
    """Sending it again is then a second try, and not a second memory."""
    return turn.answer.question == message and turn.answer.stopped and not turn.answer.text
