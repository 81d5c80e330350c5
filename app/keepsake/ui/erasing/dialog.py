"""One erasure from start to end: the preview, the confirmation, its progress and the receipt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from keepsake.errors import KeepsakeError
from keepsake.records import Erasure, Memory, Progress, Receipt
from keepsake.ui import wording
from keepsake.ui.erasing import receipts
from keepsake.ui.tasks import LatestRead
from keepsake.ui.widgets.controls import Button, Glyph
from keepsake.ui.widgets.dialogs import Dialog
from keepsake.ui.widgets.feedback import Callout, ProgressStrip
from keepsake.ui.widgets.layouts import STRETCH, column, frame, refill, row, scrolling
from keepsake.ui.widgets.text import ElidedLabel, Label
from keepsake.ui.workspace import Workspace

MOST_LISTED = 50
ROW_HEIGHT = 48
WARNING = "This cannot be undone. Your original files are not touched."


@dataclass(frozen=True, slots=True)
class _Preview:
    erasure: Erasure
    going: list[Memory]
    staying: list[Memory]


class EraseDialog(Dialog):
    """Enter and Esc both cancel."""

    WIDTH = 540
    began = Signal()
    ended = Signal()

    def __init__(
        self, workspace: Workspace, parent: QWidget, title: str, preview: Callable[[], Erasure]
    ) -> None:
        listed, progress = column(), ProgressStrip("eraseProgress")
        wider, error = QCheckBox("Erase those too"), Callout("eraseError", error=True)
        erase = Button("Erase for good", look="danger", name="erase")
        super().__init__(parent, title, WARNING, listed, wider, progress, error, choices=[erase])
        self._listed, self._progress, self._error = listed, progress, error
        self.wider, self._erase = wider, erase
        self._workspace = workspace
        self._vault = workspace.vault
        self._read = LatestRead(workspace.tasks, self)
        # As it was chosen, and as it is shown: with or without the similar memories.
        self._chosen: Erasure | None = None
        self._shown: Erasure | None = None
        wider.hide()
        wider.clicked.connect(self._widen)
        erase.clicked.connect(self._carry_out)
        self.cancel.setDefault(True)
        self.cancel.setFocus()
        self._look(preview)

    def _look(self, preview: Callable[[], Erasure]) -> None:
        def read() -> _Preview:
            erasure, get = preview(), self._vault.memories.get_many
            going = [*erasure.memories, *erasure.questions][:MOST_LISTED]
            return _Preview(erasure, get(going), get(erasure.similar[:MOST_LISTED]))

        self._erase.setEnabled(False)
        self._progress.report(Progress("Finding what would go"))
        self._read.run(read, self._show, self._failed)

    def _widen(self, wider: bool) -> None:
        if (chosen := self._chosen) is None:
            return
        preview = self._vault.erasures.preview
        if not wider:
            self._look(lambda: chosen)
        elif chosen.matching:
            self._look(partial(preview, matching=chosen.matching, inside_words=True))
        else:
            self._look(partial(preview, [*chosen.memories, *chosen.similar]))

    def _show(self, preview: _Preview) -> None:
        self._shown = erasure = preview.erasure
        if self._chosen is None:
            self._chosen = erasure
        parts: list[QWidget] = []
        if erasure:
            parts.append(Label(f"This erases {erasure.tally}.", "strong", wrap=True))
        if preview.going:
            parts.append(_rows(preview.going, len(erasure.memories) + len(erasure.questions), 4))
        if preview.staying:
            parts.append(Label(_similar(erasure), "strong", wrap=True))
            parts.append(_rows(preview.staying, len(erasure.similar), 2))
        refill(self._listed, parts)
        self.text.setText(WARNING if erasure else "There is nothing to erase.")
        self.wider.setVisible(bool(self._chosen.similar))
        self._erase.setEnabled(bool(erasure))
        self._progress.hide()
        self.fit()

    def _carry_out(self) -> None:
        if not self._shown:
            return
        job = self._workspace.tasks.job(self, self._progress.report, self._error.say)
        erase = partial(self._vault.erasures.erase, self._shown, job)
        self.lasting = True
        self.set_busy(True)
        self._error.hide()
        self._progress.report(Progress("Erasing"))
        self.began.emit()
        self._workspace.write(erase, self._erased, self._not_erased)

    def _erased(self, receipt: Receipt) -> None:
        self._chosen = self._shown = None
        self._workspace.saw_erasure(receipt.id)
        self.heading.setText("Erased" if receipt.finished else "Erased, but not yet overwritten")
        self.setAccessibleName(self.heading.text())
        self.text.setText(receipt.note)
        refill(self._listed, [receipts.card(receipt)])
        for widget in (self.wider, self._erase, self._progress):
            widget.hide()
        self.cancel.relabel("Close")
        self._end()

    def _not_erased(self, error: KeepsakeError) -> None:
        self.lasting = False
        self._failed(error)
        self._end()

    def _end(self) -> None:
        self.set_busy(False)
        self.cancel.setFocus()
        self.fit()
        self.ended.emit()

    def _failed(self, error: KeepsakeError) -> None:
        self._progress.hide()
        self._error.say(str(error))


def _similar(erasure: Erasure) -> str:
    number = len(erasure.similar)
    others = wording.count(number, "other memory holds", "other memories hold")
    held = "it inside a longer word or a folder's name" if erasure.matching else "the same words"
    return f"{others} {held}, and will stay."


def _rows(memories: Sequence[Memory], total: int, in_view: int) -> QWidget:
    rows = column(*map(_row, memories), gap=0, margins=(0, 0, 6, 0))
    if total > len(memories):
        rows.addWidget(Label(f"…and {total - len(memories):,} more", "small"))
    rows.addStretch()
    area = scrolling(rows)
    # Half a row shows that there are more.
    area.setFixedHeight(round(ROW_HEIGHT * min(total, in_view + 0.5)))
    return frame(column(area, margins=(12, 5, 5, 5)), "card")


def _row(memory: Memory) -> QWidget:
    heading = ElidedLabel(wording.heading(memory))
    when = wording.joined("In the trash" if memory.trashed else None, wording.day(memory.time))
    text = ElidedLabel(memory.body[wording.body_start(memory) :], "detail")
    lines = column(STRETCH, row(heading, Label(when, "small"), grow=heading), text, STRETCH, gap=1)
    line = frame(row(Glyph(memory.kind, color="accent"), lines, gap=10, grow=lines))
    line.setFixedHeight(ROW_HEIGHT)
    return line
