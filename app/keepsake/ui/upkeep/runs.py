"""What each run changed, in plain words, and taking it back."""

import re
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame, QWidget

from keepsake.records import UPKEEP_JOBS, Change, Run
from keepsake.ui import wording
from keepsake.ui.about.facts import Opener
from keepsake.ui.tasks import LatestRead
from keepsake.ui.widgets.controls import Button
from keepsake.ui.widgets.dialogs import Dialog
from keepsake.ui.widgets.layouts import STRETCH, column, frame, row
from keepsake.ui.widgets.paged import Paged
from keepsake.ui.widgets.text import ElidedLabel, Label, one_line
from keepsake.ui.workspace import Workspace

CHANGES_AT_A_TIME = 25
STARTERS = {"you": "started by you", "schedule": "on schedule", "chat": "from Chat"}
ACTIONS = {
    "mark": "Marked",
    "admit": "Read",
    "cool": "Moved to the cold tier",
    "warm": "Brought back from the cold tier",
    "summarise": "Summarised",
    "integrate": "Learned",
    "support": "Sources changed",
    "redate": "Dates changed",
    "supersede": "No longer true",
    "promote": "Now held to be true",
    "flag": "In doubt",
    "quarantine": "Outweighed so far",
    "archive": "Set aside",
    "retire": "Set aside",
    "restore": "Tested and kept",
    "lighten": "Given less weight",
}
# As at the end of "Leeds (superseded, until 1 May 2025, 1 source)", or alone.
_STATUS = re.compile(r"(?:^|(?<=\())\w+(?=$|, [^()]*\)$)")


class RunCard(QFrame):
    def __init__(self, run_id: int, workspace: Workspace, opener: Opener) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self._id = run_id
        self._workspace = workspace
        self._upkeep = workspace.vault.upkeep
        self._read = LatestRead(workspace.tasks, self)
        self.title = ElidedLabel(look="strong")
        self.summary = ElidedLabel(look="small")
        self.undo = Button("Undo run", self._ask_to_undo, look="link", name="undoRun")
        self.review = Button("Show changes", look="link", name="review")
        self.review.setCheckable(True)
        self.changes: Paged[Change, ChangeView] = Paged(
            lambda change: ChangeView(change, self._undo_change, opener), CHANGES_AT_A_TIME, gap=8
        )
        names = column(self.title, self.summary, gap=2)
        top = row(names, self.undo, self.review, gap=4, grow=names)
        self.setLayout(column(top, self.changes, gap=10, margins=(18, 12, 12, 12)))
        self.review.toggled.connect(self._read_changes)
        self.changes.extended.connect(self._read_changes)

    def present(self, run: Run) -> None:
        self.title.setText(began(run))
        # A scheduled run leaves out the audit on most days.
        is_partial = run.started_by != "chat" and set(UPKEEP_JOBS) - {"audit", *run.finished}
        self.summary.setText(
            wording.joined(
                wording.changes(run),
                STARTERS.get(run.started_by),
                "not every job finished" if is_partial else None,
                "undone" if run.changes and not run.can_undo else None,
            )
        )
        self.undo.setVisible(run.can_undo)
        self.review.setVisible(bool(run.changes))
        self._read_changes()

    def _read_changes(self) -> None:
        is_open = self.review.isChecked()
        self.review.relabel("Hide changes" if is_open else "Show changes")
        self.changes.setVisible(is_open)
        if is_open:
            # One more than is shown tells whether there are more.
            read = partial(self._upkeep.changes, self._id, most=self.changes.limit + 1)
            self._read.run_next(read, self.changes.present)
        else:
            self._read.drop()
            self.changes.rewind()
            self.changes.present([])

    def _ask_to_undo(self) -> None:
        Dialog(
            self,
            "Undo this run?",
            "Its changes are taken back, and upkeep does not make them again unless the memories "
            "change. There is no redo.",
            verb="Undo run",
            then=partial(self._take_back, partial(self._upkeep.undo_run, self._id)),
        ).open()

    def _undo_change(self, change: Change) -> None:
        self._take_back(partial(self._upkeep.undo_change, change.id))

    def _take_back(self, undo: Callable[[], int]) -> None:
        # A large run takes seconds.
        self._workspace.toast.say("Undoing…")
        self._workspace.write(undo, lambda _: self._workspace.toast.say("Undone"))


class ChangeView(QWidget):
    def __init__(self, change: Change, undo: Callable[[Change], None], opener: Opener) -> None:
        super().__init__()
        action = ACTIONS.get(change.action, change.action.capitalize())
        self.title = ElidedLabel(wording.joined(action, _about(change)))
        before, after = (_spell(change, value) for value in (change.before, change.after))
        self.difference = Label(
            f"{before}  →  {after or 'nothing'}" if before else after, "detail", wrap=True
        )
        self.reason = Label(one_line(change.reason), "small", wrap=True)
        top = row(self.title, gap=0, grow=self.title)
        if change.memory:
            show = partial(opener, change.memory, "")
            top.addWidget(Button("Open", show, look="link", name="openMemory"))
        if change.undone:
            top.addWidget(Label("Undone", "fact"))
        else:
            top.addWidget(Button("Undo", partial(undo, change), look="link", name="undoChange"))
        lines = column(top, self.difference, self.reason, gap=2)
        self.setLayout(column(row(frame(look="rule"), margins=(0, 0, 6, 0)), lines, STRETCH, gap=6))


def began(run: Run) -> str:
    when = wording.moment(run.time)
    return when[0].upper() + when[1:]


def _about(change: Change) -> str:
    if change.fact is None:
        return one_line(change.about or "", 80)
    subject, _, attribute = change.about.rpartition(": ")
    return wording.whose(subject, attribute)


def _spell(change: Change, value: str | None) -> str:
    if not value or change.action == "summarise":
        return one_line(value or "", 600)
    if change.fact is None:
        return (wording.TIERS | wording.MARKS).get(value, value)
    return one_line(_STATUS.sub(lambda word: wording.STATUSES.get(word[0], word[0]), value), 600)
