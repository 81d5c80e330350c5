"""Asks which of the names in the vault are the person's own."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QCheckBox, QWidget

from keepsake.records import Identity
from keepsake.ui import wording
from keepsake.ui.tasks import Lane
from keepsake.ui.widgets.controls import Field
from keepsake.ui.widgets.dialogs import Dialog
from keepsake.ui.widgets.layouts import STRETCH, column, row, scrolling
from keepsake.ui.widgets.text import Label, caption, tooltip
from keepsake.ui.workspace import Workspace

MOST_OFFERED = 30


def ask_who_you_are(workspace: Workspace, parent: QWidget) -> None:
    me = workspace.vault.me

    def offer() -> dict[Identity, bool]:
        candidates = {each.name: each for each in list(me.candidates())[:MOST_OFFERED]}
        own = {name: Identity(name, 0, likely=False, is_me=True) for name in me.names()}
        # Once the person has answered, a name they left out is not ticked for them again.
        guess = me.should_ask()
        return {each: each.is_me or (guess and each.likely) for each in (own | candidates).values()}

    def save(names: Sequence[str]) -> None:
        workspace.write(lambda: me.set(names))

    workspace.tasks.run(Lane.READ, parent, offer, lambda found: _open(parent, found, save))


def _open(
    parent: QWidget, offered: dict[Identity, bool], save: Callable[[list[str]], None]
) -> None:
    boxes: dict[str, QCheckBox] = {}
    rows = column(gap=12, margins=(0, 4, 4, 4))
    for identity, ticked in offered.items():
        boxes[identity.name] = box = QCheckBox(caption(identity.name, 34))
        box.setToolTip(tooltip(identity.name))
        box.setChecked(ticked)
        count = wording.memories(identity.memories) if identity.memories else ""
        rows.addLayout(row(box, STRETCH, Label(count, "small")))
    rows.addStretch()
    names = scrolling(rows)
    names.setFixedHeight(min(32 * len(boxes), 240))
    other = Field("Another name or address of yours", name="otherName")

    def accept() -> None:
        ticked = [name for name, box in boxes.items() if box.isChecked()]
        save([*ticked, *filter(None, [other.text().strip()])])

    dialog = Dialog(
        parent,
        "Which of these is you?",
        "Keepsake uses your names to tell what you said from what others said to you.",
        names,
        other,
        verb="Save",
        then=accept,
    )
    dialog.setObjectName("identityDialog")
    dialog.open()
