"""Sends the person's messages and shows the replies as they are written."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from keepsake.errors import Cancelled, KeepsakeError, ModelError
from keepsake.jobs import Job
from keepsake.records import Answer, Turn
from keepsake.ui import icons
from keepsake.ui.chat.composer import Composer, Draft
from keepsake.ui.chat.forgetting import ask_to_forget
from keepsake.ui.chat.transcript import Transcript
from keepsake.ui.erasing.eraser import Eraser
from keepsake.ui.server_notice import ServerNotice
from keepsake.ui.tasks import Lane
from keepsake.ui.widgets.controls import Button, Glyph, Handler, Tile, shortcut
from keepsake.ui.widgets.feedback import Action, Callout
from keepsake.ui.widgets.layouts import STRETCH, centered, column, frame, row, scrolling
from keepsake.ui.widgets.text import ElidedLabel, Label
from keepsake.ui.workspace import Screen, Workspace

UNKEPT = "Nothing you say here is kept, and it is gone when you leave."
UNKEPT_BUT_SENT = "Your server may keep this. Keepsake does not."


@dataclass(slots=True)
class _Reply:
    """The reply being written. The person may look at other conversations meanwhile."""

    job: Job
    # None until a new conversation has been started.
    conversation_id: str | None
    off_the_record: bool
    began: float = field(default_factory=time.time)


class ChatPage(Screen):
    opened = Signal()
    reply_began = Signal()
    reply_ended = Signal()
    settings_requested = Signal()
    # The person has come to the page, or has begun to write.
    question_expected = Signal()

    def __init__(self, workspace: Workspace, eraser: Eraser) -> None:
        super().__init__(workspace, "chatPage")
        self.conversation_id: str | None = None
        self._eraser = eraser
        self._reply: _Reply | None = None
        # While a chat is off the record, the draft that was in the box before it.
        self._set_aside: Draft | None = None
        self._read = self.latest_read()
        self.transcript = Transcript(workspace)
        self.composer = Composer()
        self.notice = Callout("chatNotice")
        self.error = Callout("chatError", error=True)
        self._greeting = _greeting(self.vault.sample_questions, self.send)
        self._stack = QStackedWidget()
        self._stack.addWidget(self._greeting)
        self._stack.addWidget(self.transcript)
        server = ServerNotice(workspace)
        self._banner = _off_the_record_banner(server, self.end_off_the_record)
        self._banner.hide()
        below = column(self.notice, self.error, self.composer, server)
        foot = centered(below, margins=(28, 0, 28, 22))
        self.setLayout(column(self._banner, self._stack, foot, gap=4, grow=self._stack))
        self.setFocusProxy(self.composer)
        self.transcript.rated.connect(self._rate)
        self.composer.submitted.connect(self.send)
        self.composer.refused.connect(self.error.say)
        self.composer.stop_requested.connect(self.stop)
        self.composer.box.undoAvailable.connect(self._note_writing)
        shortcut("Escape", self, self.stop)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.question_expected.emit()

    @property
    def replying(self) -> bool:
        return self._reply is not None

    @property
    def off_the_record(self) -> bool:
        return self._set_aside is not None

    def open(self, conversation_id: str | None) -> None:
        self._drop_off_the_record()
        self._show(conversation_id)

    def go_off_the_record(self) -> None:
        self._drop_off_the_record()
        self._set_aside = self.composer.take_draft()
        self._show(self.vault.chats.start(off_the_record=True).id)

    def end_off_the_record(self) -> None:
        if self.off_the_record:
            self.open(None)

    def let_go(self) -> None:
        # The model may have read what was erased.
        self.stop()
        self.transcript.live.show_sources(())
        self.notice.clear()
        self.error.clear()

    def _drop_off_the_record(self) -> None:
        if self._set_aside is None or self.conversation_id is None:
            return
        if self._reply_in_view:
            self.stop()
        # In the chat lane, so that it follows a reply that is being written.
        end = partial(self.vault.chats.delete, self.conversation_id)
        self.workspace.tasks.run(Lane.CHAT, self, end)
        self.composer.take_draft()
        self.composer.give_back(*self._set_aside)
        self._set_aside = None

    def _show(self, conversation_id: str | None) -> None:
        self.conversation_id = conversation_id
        self._read.drop()
        self.notice.clear()
        self.error.clear()
        self._banner.setVisible(self.off_the_record)
        self.composer.set_off_the_record(self.off_the_record)
        self.transcript.start_over()
        self._arrange()
        self.refresh()
        self.opened.emit()

    def forget(self, conversation_id: str) -> None:
        """Let go of a conversation that was deleted."""
        if self._reply and self._reply.conversation_id == conversation_id:
            self.stop()
        if self.conversation_id == conversation_id:
            self.open(None)

    def refresh(self) -> None:
        if self.conversation_id:
            turns = partial(self.vault.chats.turns, self.conversation_id)
            self._read.run(turns, self._show_turns, self._unreadable)

    def send(self, message: str, attachments: Sequence[str] = ()) -> None:
        if self._reply:
            self.composer.give_back(message, attachments)
            return
        tasks, chats, live = self.workspace.tasks, self.vault.chats, self.transcript.live
        job = tasks.job(self, live.progress.report, self._show_notice)
        self._reply = reply = _Reply(job, self.conversation_id, self.off_the_record)
        on_start, on_text = tasks.relay(self, self._started), tasks.relay(self, live.write)
        on_sources = tasks.relay(self, live.show_sources)

        def converse() -> tuple[Answer, list[Turn]]:
            conversation_id = reply.conversation_id or chats.start().id
            on_start(conversation_id)
            answer = chats.send(
                conversation_id,
                message,
                attachments=attachments,
                on_text=on_text,
                on_sources=on_sources,
                job=job,
            )
            return answer, chats.turns(conversation_id)

        self.notice.hide()
        self.error.hide()
        live.begin(message, attachments)
        self._arrange()
        self.transcript.follow()
        self.reply_began.emit()
        failed = partial(self._failed, message, attachments)
        tasks.run(Lane.CHAT, self, converse, self._answered, failed, job)

    def stop(self) -> None:
        if self._reply:
            self._reply.job.cancel()

    @property
    def _reply_in_view(self) -> _Reply | None:
        reply = self._reply
        return reply if reply and reply.conversation_id == self.conversation_id else None

    def _note_writing(self, has_begun: bool) -> None:
        if has_begun:
            self.question_expected.emit()

    def _started(self, conversation_id: str) -> None:
        if self._reply_in_view:
            self.conversation_id = conversation_id
            self.opened.emit()
        if self._reply:
            self._reply.conversation_id = conversation_id

    def _show_turns(self, turns: list[Turn]) -> None:
        # The vault lists a turn as soon as it begins, and that one is already on screen.
        if reply := self._reply_in_view:
            turns = [turn for turn in turns if turn.time.timestamp() < reply.began]
        elif not turns and not self.off_the_record and self.error.isHidden():
            # Its every turn has been erased.
            self.open(None)
        self.transcript.show_turns(turns)

    def _answered(self, outcome: tuple[Answer, list[Turn]]) -> None:
        answer, turns = outcome
        if self._reply_in_view:
            self.transcript.show_turns(turns)
        self._end_reply()
        if answer.to_forget:
            ask_to_forget(self.workspace, self._eraser, self, answer.to_forget)

    def _failed(self, message: str, attachments: Sequence[str], error: KeepsakeError) -> None:
        # Given back to another chat, what was said off the record could be sent on it.
        if self._reply and self._reply.off_the_record and not self._reply_in_view:
            self._end_reply()
            return
        self.composer.give_back(message, attachments)
        if isinstance(error, ModelError):
            self.error.say(str(error), Action("Choose a model", self.settings_requested.emit))
        elif not isinstance(error, Cancelled):
            self.error.say(f"{error} Your message is back below, to send again.")
        self._end_reply()

    def _end_reply(self) -> None:
        self._reply = None
        self._read.drop()
        self.transcript.live.clear()
        self._arrange()
        self.reply_ended.emit()
        self.workspace.changed.emit()

    def _rate(self, turn_id: int, rating: int) -> None:
        def refused(error: KeepsakeError) -> None:
            self.workspace.tasks.report(error)
            self.refresh()

        self._read.drop()
        self.workspace.write(partial(self.vault.chats.rate, turn_id, rating), failed=refused)

    def _show_notice(self, text: str) -> None:
        earlier = "" if self.notice.isHidden() else f"{self.notice.label.text()}\n"
        self.notice.say(earlier + text, Action("Dismiss", self.notice.hide))

    def _unreadable(self, error: KeepsakeError) -> None:
        self.error.say(str(error), Action("Try again", lambda: self._show(self.conversation_id)))

    def _arrange(self) -> None:
        live = self._reply_in_view is not None
        self.transcript.live.setVisible(live)
        self.composer.set_replying(self.replying)
        started = live or self.conversation_id
        self._stack.setCurrentWidget(self.transcript if started else self._greeting)


def _off_the_record_banner(server: ServerNotice, end: Handler) -> QWidget:
    text = ElidedLabel(UNKEPT, "muted")
    server.looked.connect(lambda is_sent: text.setText(UNKEPT_BUT_SENT if is_sent else UNKEPT))
    parts = Glyph("unseen", color="text"), Label("Off the record", "strong"), text
    leave = Button("End", end, look="link", name="endOffTheRecord")
    return frame(row(*parts, leave, gap=10, margins=(24, 7, 18, 7), grow=text), name="offTheRecord")


def _greeting(questions: Sequence[str], ask: Callable[[str], None]) -> QWidget:
    title = Label("What shall we remember?", "hero")
    advice = Label(
        "Try a question about the sample life. Each answer shows the memories it rests on."
        if questions
        else "Ask about anything you have imported, or tell me something worth keeping.",
        "muted",
        wrap=True,
    )
    for label in (title, advice):
        label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    tiles = [
        Tile(
            question,
            partial(ask, question),
            row(Glyph("message", color="accent"), ElidedLabel(question), gap=12, margins=12),
            "sampleQuestion",
        )
        for question in questions
    ]
    body = column(STRETCH, row(Glyph(icons.LOGO, 52)), title, advice, 12, *tiles, STRETCH)
    return scrolling(centered(body, 560, margins=(28, 16, 28, 8)))
