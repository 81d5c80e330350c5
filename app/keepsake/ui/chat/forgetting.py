"""Asks which of the memories that "Forget…" found are to be erased, or to go to the trash."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from keepsake.records import Hit
from keepsake.ui import wording
from keepsake.ui.erasing.eraser import Eraser
from keepsake.ui.widgets.controls import Button
from keepsake.ui.widgets.dialogs import Dialog
from keepsake.ui.widgets.layouts import STRETCH, column, row, scrolling
from keepsake.ui.widgets.text import ElidedLabel, caption, one_line
from keepsake.ui.workspace import Workspace


def ask_to_forget(
    workspace: Workspace, eraser: Eraser, parent: QWidget, hits: Sequence[Hit]
) -> None:
    def ticked() -> list[str]:
        return [memory_id for memory_id, box in boxes.items() if box.isChecked()]

    def count() -> None:
        confirm.relabel(f"Erase {len(ticked()):,}…")
        for button in (confirm, trash):
            button.setEnabled(bool(ticked()))
        every.relabel("Untick all" if ticked() else "Tick all")

    def tick_all() -> None:
        wanted = not ticked()
        for box in boxes.values():
            box.setChecked(wanted)
        count()

    def erase() -> None:
        dialog.accept()
        eraser.memories(ticked())

    def move_to_trash() -> None:
        dialog.accept()
        workspace.change(partial(workspace.vault.memories.trash, ticked()))

    boxes: dict[str, QCheckBox] = {}
    rows = column(gap=12, margins=(0, 4, 4, 4))
    for hit in {hit.memory.id: hit for hit in hits}.values():
        memory = hit.memory
        title = wording.joined(one_line(wording.heading(memory), 28), wording.day(memory.time))
        boxes[memory.id] = box = QCheckBox(caption(title))
        box.setChecked(True)
        box.clicked.connect(count)
        words = ElidedLabel(hit.passage or memory.body, "detail")
        box.setAccessibleDescription(words.text())
        rows.addLayout(column(box, row(28, words, gap=0), gap=2))
    rows.addStretch()
    listed = scrolling(rows)
    listed.setFixedHeight(min(52 * len(boxes), 280))
    # Not the dialog's verb: it opens unasked, and an Enter meant for Chat must not confirm it.
    confirm = Button("", erase, look="primary", name="confirm")
    trash = Button("Move to the trash", move_to_trash, name="toTrash")
    every = Button("", tick_all, look="link", name="tickAll")
    count()
    dialog = Dialog(
        parent,
        "Forget these memories?" if len(boxes) > 1 else "Forget this memory?",
        "Erasing what is ticked leaves nothing of it, and shows you a preview first. In the trash "
        "it is only left out of answers, and can be restored.",
        listed,
        *([row(every, STRETCH)] if len(boxes) > 1 else []),
        choices=[trash, confirm],
    )
    dialog.open()
