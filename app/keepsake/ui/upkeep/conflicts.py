"""Two values that cannot both hold, for the person to choose between."""

from functools import partial

from PySide6.QtWidgets import QFrame, QLayout

from keepsake.records import Conflict, Fact
from keepsake.ui import wording
from keepsake.ui.about.facts import Opener, quotes
from keepsake.ui.about.verdicts import Verdicts
from keepsake.ui.widgets.controls import Button
from keepsake.ui.widgets.layouts import column, frame, row
from keepsake.ui.widgets.text import ElidedLabel, Label, one_line, tooltip


class ConflictCard(QFrame):
    def __init__(self, conflict: Conflict, verdicts: Verdicts, opener: Opener) -> None:
        super().__init__()
        self.setProperty("look", "card")
        standing, rival = conflict.standing, conflict.rival
        # Rejecting the rival would bar its value for good, and it may yet come true.
        keep = Button("Keep this one", partial(verdicts.confirm, standing), name="keep")
        keep.setToolTip(tooltip(f"“{rival.value}” is put to you again only if it is said again"))
        use = Button("Use this instead", partial(verdicts.confirm, rival), name="use")
        use.setToolTip(tooltip(f"“{standing.value}” becomes a past value"))
        self.setLayout(
            column(
                ElidedLabel(wording.whose(standing.subject, standing.attribute), "section"),
                _side(standing, "Held now", keep, opener),
                frame(look="rule"),
                _side(rival, rival.reason, use, opener),
                gap=10,
                margins=(18, 14, 18, 14),
            )
        )


def _side(fact: Fact, note: str, choose: Button, opener: Opener) -> QLayout:
    value = Label(one_line(fact.value, 400), "value", wrap=True)
    names = column(value, Label(note, "small", wrap=True), gap=2)
    return column(row(names, choose, gap=12, grow=names), quotes(fact, opener, 1), gap=6)
