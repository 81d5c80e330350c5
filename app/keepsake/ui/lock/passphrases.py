"""The fields and dialogs that take a passphrase, and the one that shows a recovery key."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QCheckBox, QWidget

from keepsake.errors import KeepsakeError, Locked
from keepsake.records import SHORTEST_PASSPHRASE
from keepsake.ui.tasks import Lane, Tasks
from keepsake.ui.widgets.controls import Button, Field
from keepsake.ui.widgets.dialogs import Dialog
from keepsake.ui.widgets.feedback import Callout
from keepsake.ui.widgets.layouts import column, frame, row
from keepsake.ui.widgets.text import Label

ADVICE = "A few unrelated words make a good one."
WRONG = "That is neither the passphrase nor the recovery key."


class Typed(NamedTuple):
    current: str
    new: str


class SecretField(Field):
    def __init__(self, label: str, name: str) -> None:
        super().__init__(label, name=name)
        self.setEchoMode(Field.EchoMode.Password)


class NewPassphrase(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.first = SecretField("New passphrase", "newPassphrase")
        self.again = SecretField("The same again", "againPassphrase")
        self.setLayout(column(self.first, self.again))
        self.setFocusProxy(self.first)

    def value(self) -> str:
        if len(passphrase := self.first.text()) < SHORTEST_PASSPHRASE:
            self.first.setFocus()
            raise KeepsakeError(f"Use at least {SHORTEST_PASSPHRASE} characters. {ADVICE}")
        if passphrase != self.again.text():
            self.again.setFocus()
            self.again.selectAll()
            raise KeepsakeError("The two passphrases differ.")
        return passphrase


class PassphraseDialog(Dialog):
    """It stays open until `work`, which may take a while to derive a key, has succeeded."""

    lasting = True

    def __init__(
        self,
        tasks: Tasks,
        parent: QWidget,
        title: str,
        text: str,
        verb: str,
        work: Callable[[Typed], Any],
        done: Callable[[Any], object],
        *,
        current: str = "Passphrase or recovery key",
        new: bool = False,
    ) -> None:
        """`current` labels the field for a passphrase that exists, and is empty for none."""
        old, fresh = SecretField(current, "passphrase"), NewPassphrase()
        error = Callout("passphraseError", error=True)
        super().__init__(parent, title, text, old, fresh, error, verb=verb)
        self._current, self._new, self._error = old, fresh, error
        self._tasks, self._work, self._done = tasks, work, done
        old.setVisible(bool(current))
        fresh.setVisible(new)
        (old if current else fresh).setFocus()
        self.fit()

    def accept(self) -> None:
        try:
            typed = Typed(self._current.text(), "" if self._new.isHidden() else self._new.value())
        except KeepsakeError as error:
            self._error.say(str(error))
            return
        self.set_busy(True)
        self._tasks.run(Lane.KEY, self, partial(self._work, typed), self._worked, self._failed)

    def _worked(self, outcome: object) -> None:
        super().accept()
        self._done(outcome)

    def _failed(self, error: KeepsakeError) -> None:
        self.set_busy(False)
        self._error.say(WRONG if isinstance(error, Locked) else str(error))
        self._current.setFocus()
        self._current.selectAll()


class RecoveryKeyDialog(Dialog):
    """It is shown once, so neither Enter nor Esc closes it before the person has the key."""

    WIDTH = 500
    lasting = True

    def __init__(self, parent: QWidget, key: str) -> None:
        shown = Label(key, "value")
        shown.setObjectName("recoveryKey")
        shown.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        shown.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        copy = Button("Copy", look="icon", icon="copy", name="copyKey")
        kept = QCheckBox("I have put it somewhere safe")
        super().__init__(
            parent,
            "Your recovery key",
            "It opens your vault if you forget the passphrase. Write it down or put it in a "
            "password manager: it is shown only now. Without one of the two, nobody can open "
            "the vault.",
            frame(row(shown, copy, margins=(14, 10, 8, 10), grow=shown), "card"),
            kept,
            cancel="Done",
        )
        self.kept = kept
        self.cancel.setEnabled(False)
        kept.toggled.connect(self.cancel.setEnabled)
        kept.setFocus()
        copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(key))
        copy.clicked.connect(lambda: copy.relabel("Copied", "check"))

    def reject(self) -> None:
        if self.kept.isChecked():
            super().reject()
