"""Confirming, correcting and rejecting facts."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from keepsake.errors import KeepsakeError
from keepsake.records import Fact
from keepsake.ui.widgets.dialogs import ask_for_text
from keepsake.ui.widgets.feedback import Action
from keepsake.ui.widgets.text import one_line
from keepsake.ui.workspace import Workspace


class Verdicts:
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        self._workspace = workspace
        self._facts = workspace.vault.facts
        self._parent = parent

    def confirm(self, fact: Fact) -> None:
        self._give(partial(self._facts.confirm, fact.id), f"Confirmed {_quoted(fact)}")

    def reject(self, fact: Fact) -> None:
        undo = Action("Undo", partial(self.reset, fact))
        self._give(partial(self._facts.reject, fact.id), f"Rejected {_quoted(fact)}", undo)

    def reset(self, fact: Fact) -> None:
        text = f"Your verdict on {_quoted(fact)} is taken back"
        self._give(partial(self._facts.reset, fact.id), text)

    def correct(self, fact: Fact) -> None:
        advice = (
            f"{_quoted(fact)} will be rejected, and what you write is kept as a note. If it was "
            "true and has changed since, say so in Chat instead."
        )
        self._ask_for_value(fact, fact.value, advice)

    def _ask_for_value(self, fact: Fact, offered: str, text: str) -> None:
        def save(value: str) -> None:
            def refused(error: KeepsakeError) -> None:
                self._ask_for_value(fact, value, str(error))

            correct = partial(self._facts.correct, fact.id, value)
            self._workspace.write(
                correct, lambda _: self._workspace.toast.say("Corrected"), refused
            )

        ask_for_text(self._parent, "What is right?", text, offered, "Correct", save)

    def _give(self, work: Callable[[], object], text: str, undo: Action | None = None) -> None:
        self._workspace.write(work, lambda _: self._workspace.toast.say(text, undo))


def _quoted(fact: Fact) -> str:
    return f"“{one_line(fact.value, 60)}”"
