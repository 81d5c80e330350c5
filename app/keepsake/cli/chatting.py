"""`chat`, `demo`, and what plain `keepsake` does."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import click

from keepsake import explaining
from keepsake.cli import asking, options, replies
from keepsake.cli.session import Session, pass_session
from keepsake.cli.terminal import say, say_json, warn
from keepsake.errors import KeepsakeError
from keepsake.records import Turn

_DEMO_QUESTIONS = 3
_ATTACH = "/attach "


@click.command()
@click.option("--continue", "resume", is_flag=True, help="Go on with the latest conversation.")
@click.option("--off-the-record", is_flag=True, help="Keep nothing of this chat in the vault.")
@options.as_json
@pass_session
def chat(session: Session, resume: bool, off_the_record: bool, as_json: bool) -> None:
    """Chat in the terminal. What you say is remembered."""
    if resume and off_the_record:
        raise click.UsageError("A stored conversation cannot go on off the record.")
    _chat(session, resume, as_json, off_the_record)


@click.command()
@options.as_json
@pass_session
def demo(session: Session, as_json: bool) -> None:
    """Try Keepsake on an invented life, in a vault of its own."""
    session.demo = True
    if _has_display() and not as_json:
        open_window_or_chat(session)
        return
    vault = session.vault
    warn("This is a sample life. Its people, businesses and events are invented.")
    is_scripted = as_json or not sys.stdin.isatty()
    with session.job() as job:
        # Its three questions need no picture, so they do not wait for one.
        vault.enrichment.run(job, stages=["speech"] if is_scripted else None)
        vault.index(job)
    if is_scripted:
        questions = iter(vault.sample_questions[:_DEMO_QUESTIONS])
        asking.answer_all(session, questions, as_json, echo=True)
    else:
        warn("\n  ".join(["Try asking:", *vault.sample_questions]))
        _chat(session)


def open_window_or_chat(session: Session) -> None:
    if _has_display():
        from keepsake import ui

        sys.exit(ui.run(session.folder, sample=session.demo))
    warn("There is no display for the window, so this is a chat in the terminal.")
    _chat(session)


def _has_display() -> bool:
    if sys.platform in ("win32", "darwin"):
        return "SSH_CONNECTION" not in os.environ
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def _chat(
    session: Session, resume: bool = False, as_json: bool = False, off_the_record: bool = False
) -> None:
    chats = session.vault.chats
    conversation = next(iter(chats.all() if resume else ()), None) or chats.start(
        off_the_record=off_the_record
    )
    if not as_json:
        for turn in chats.turns(conversation.id)[-3:]:
            mark = f" ({explaining.GENERAL}.)" if turn.answer.general else ""
            say(f"> {turn.answer.question}\n{turn.answer.text}{mark}\n", dim=True)
    attachments: list[str] = []
    for message in _messages():
        if message == "/why":
            _explain_last(chats.turns(conversation.id), as_json)
            continue
        if message.startswith(_ATTACH):
            attachments.append(message.removeprefix(_ATTACH).strip(" '\""))
            warn("It goes with your next message.")
            continue
        reply = partial(chats.send, conversation.id, message, attachments=attachments)
        try:
            asking.show_reply(session, reply, as_json)
        except KeepsakeError as error:
            if not attachments:
                raise
            warn(str(error))
        attachments = []


def _explain_last(turns: list[Turn], as_json: bool) -> None:
    if not turns:
        warn("There is no reply to explain yet.")
    elif as_json:
        say_json(turns[-1].answer.as_json())
    else:
        replies.say_why(turns[-1].answer)


def _messages() -> Iterator[str]:
    prompt = ""
    if sys.stdin.isatty() and sys.stdout.isatty():
        with suppress(ImportError):  # Importing it gives `input` line editing; Windows has its own.
            import readline  # noqa: F401
        warn("/attach PATH adds a file. /why explains the last reply.")
        warn("Ctrl+C stops a reply. Ctrl+D or /quit leaves.")
        prompt = "\n> "
    with suppress(EOFError, KeyboardInterrupt):
        while (message := input(prompt).strip()) not in ("/quit", "/exit"):
            if message:
                yield message


COMMANDS = (chat, demo)
