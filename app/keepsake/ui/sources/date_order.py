"""Asks whether a file's dates put the day or the month first."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import PurePath

from PySide6.QtWidgets import QWidget

from keepsake.records import DateOrder, Problem
from keepsake.ui.widgets.controls import Button
from keepsake.ui.widgets.dialogs import Dialog
from keepsake.ui.widgets.feedback import Callout
from keepsake.ui.widgets.text import one_line

Answered = Callable[[DateOrder], object]

ORDERS: dict[DateOrder, str] = {"day-first": "Day first", "month-first": "Month first"}


def doubts(problems: Iterable[Problem]) -> list[Problem]:
    """One for each file that has the question."""
    return list({each.file: each for each in problems if each.needs_date_order}.values())


def callout(doubt: Problem, answered: Answered) -> Callout:
    question = Callout("dateOrder", *_buttons(answered, "link"))
    question.label.setText(_wording(doubt))
    question.button.hide()
    return question


def dialog(parent: QWidget, doubt: Problem, answered: Answered) -> Dialog:
    def choose(order: DateOrder) -> None:
        answered(order)
        question.accept()

    text = f"{_wording(doubt)}\n\nYou can also answer later, in Sources."
    # Neither answer is the default: Enter must not guess.
    question = Dialog(
        parent, "Day or month first?", text, choices=_buttons(choose), cancel="Not now"
    )
    return question


def _buttons(answered: Answered, look: str = "") -> list[Button]:
    return [
        Button(text, partial(answered, order), look=look, name=order)
        for order, text in ORDERS.items()
    ]


def _wording(doubt: Problem) -> str:
    return f"{one_line(PurePath(doubt.file).name, 80)}: {one_line(doubt.cause)}"
