"""The ways to choose what is erased. Each leads to the same dialog."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import PurePath

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from keepsake.records import ME, Erasure, Filter, Tally
from keepsake.ui import wording
from keepsake.ui.erasing.dialog import EraseDialog
from keepsake.ui.erasing.receipts import show_receipts
from keepsake.ui.tasks import Lane
from keepsake.ui.widgets.dialogs import ask_for_text
from keepsake.ui.widgets.text import one_line
from keepsake.ui.workspace import Workspace


class Eraser(QObject):
    began = Signal()
    ended = Signal()

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._parent = parent
        self._erasures = workspace.vault.erasures

    def memories(self, ids: Sequence[str]) -> None:
        if ids:
            these = "this memory" if len(ids) == 1 else f"these {wording.memories(len(ids))}"
            self._ask(f"Erase {these}?", partial(self._erasures.preview, ids))

    def trash(self) -> None:
        def preview() -> Erasure:
            ids = self._workspace.vault.memories.ids(Filter(trashed=True))
            return self._erasures.preview(ids) if ids else Erasure((), (), (), Tally())

        self._ask("Empty the trash?", preview)

    def source(self, path: str) -> None:
        name = one_line(PurePath(path).name or path, 60)
        self._ask(f"Erase everything from “{name}”?", partial(self._erasures.preview, source=path))

    def conversation(self, name: str) -> None:
        """A chat by its id, or an imported conversation by its thread."""
        self._ask("Erase this conversation?", partial(self._erasures.preview, conversation=name))

    def person(self, name: str) -> None:
        whom = "you" if name.casefold() == ME else one_line(name, 60)
        self._ask(f"Erase everything from {whom}?", partial(self._erasures.preview, person=name))

    def matching(self, text: str) -> None:
        title = f"Erase everything that holds “{one_line(text, 60)}”?"
        self._ask(title, partial(self._erasures.preview, matching=text))

    def choose_person(self, name: str = "") -> None:
        advice = (
            "This takes what they wrote, the mail to them and their contact card. "
            "For what others say of them, erase by text."
        )
        ask_for_text(self._parent, "Erase a person", advice, name, "Preview", self.person)

    def choose_text(self, text: str = "") -> None:
        advice = "This takes every memory that holds these words in this order, in any case."
        ask_for_text(self._parent, "Erase by text", advice, text, "Preview", self.matching)

    def show_receipts(self) -> None:
        show = partial(show_receipts, self._parent)
        self._workspace.tasks.run(Lane.READ, self, self._erasures.receipts, show)

    def _ask(self, title: str, preview: Callable[[], Erasure]) -> None:
        dialog = EraseDialog(self._workspace, self._parent, title, preview)
        dialog.began.connect(self.began)
        dialog.ended.connect(self.ended)
        dialog.open()
