"""The vault's passphrase, its recovery key, the keyring, and hiding when idle."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from keepsake.errors import Locked
from keepsake.ui import errands
from keepsake.ui.errands import Errand
from keepsake.ui.lock import idle
from keepsake.ui.lock.passphrases import ADVICE, WRONG, PassphraseDialog, RecoveryKeyDialog, Typed
from keepsake.ui.settings.rows import action_row
from keepsake.ui.tasks import Lane
from keepsake.ui.widgets.controls import Button
from keepsake.ui.widgets.dialogs import Dialog
from keepsake.ui.widgets.layouts import STRETCH, Flow, column, frame, row
from keepsake.ui.widgets.spinners import NumberField, quieten
from keepsake.ui.widgets.text import Label
from keepsake.ui.workspace import Screen, Workspace

UNLOCKED = "Anybody who can read this computer's disk can read your memories. We recommend one."
KEYRING = (
    "Keepsake then starts without asking, for anybody logged in as you. A window that is hidden "
    "or locked still asks."
)


@dataclass(frozen=True, slots=True)
class _State:
    is_set: bool
    has_recovery_key: bool
    is_remembered: bool
    idle_minutes: int


class LockSettings(Screen):
    errand_requested = Signal(Errand)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "lockSettings")
        self._lock = self.vault.lock
        self._read = self.latest_read()
        self._idle_minutes: int | None = None
        add = Button("Set a passphrase…", self._set, look="primary", name="setPassphrase")
        self._unlocked = action_row("This vault has no passphrase", UNLOCKED, add)
        self.summary = Label(wrap=True)
        self.keyring = QCheckBox("Remember in this computer's keyring")
        self.hides = QCheckBox("Hide the window after")
        self.minutes = NumberField(minimum=1, maximum=24 * 60, value=idle.DEFAULT_MINUTES)
        quieten(self.minutes, "Idle minutes")
        buttons = Flow(
            Button("Change passphrase…", self._change, name="changePassphrase"),
            Button("New recovery key…", self._renew_recovery_key, name="newRecoveryKey"),
            Button("Remove the lock…", self._remove, name="removeLock"),
        )
        self._locked = frame(
            column(
                self.summary,
                buttons,
                frame(look="rule"),
                row(self.hides, self.minutes, Label("minutes without input"), STRETCH),
                column(self.keyring, row(28, Label(KEYRING, "small", wrap=True), gap=0), gap=3),
                gap=12,
            )
        )
        self.setLayout(column(self._unlocked, self._locked))
        self._unlocked.hide()
        self._locked.hide()
        self.keyring.clicked.connect(self._use_keyring)
        self.hides.toggled.connect(self.minutes.setEnabled)
        self.hides.toggled.connect(self._save_minutes)
        self.minutes.valueChanged.connect(self._save_minutes)

    def refresh(self) -> None:
        def read() -> _State:
            lock, minutes = self._lock, idle.idle_minutes(self.vault)
            return _State(lock.is_set, lock.has_recovery_key, lock.is_remembered, minutes)

        self._read.run(read, self._show)

    def _show(self, state: _State) -> None:
        self._unlocked.setVisible(not state.is_set)
        self._locked.setVisible(state.is_set)
        warning = "" if state.has_recovery_key else " It has no recovery key yet."
        self.summary.setText(f"This vault is encrypted with your passphrase.{warning}")
        self.keyring.setChecked(state.is_remembered)
        # Filling the fields on every change to the vault would undo what is being typed.
        if state.idle_minutes != self._idle_minutes:
            self._idle_minutes = None
            self.hides.setChecked(state.idle_minutes > 0)
            self.minutes.setEnabled(state.idle_minutes > 0)
            self.minutes.setValue(state.idle_minutes or self.minutes.value())
            self._idle_minutes = state.idle_minutes

    def _save_minutes(self) -> None:
        if self._idle_minutes is not None:
            self._idle_minutes = minutes = self.minutes.value() if self.hides.isChecked() else 0
            self._read.drop()
            self.workspace.write(partial(self.vault.settings.set, idle.SETTING, minutes))

    def _set(self) -> None:
        self._ask(
            "Set a passphrase",
            "Keepsake closes the vault to encrypt it, and opens it again. Backups and exports "
            f"that you made earlier stay as they are. {ADVICE}",
            "Lock my vault",
            lambda typed: errands.locking(self._lock, typed.new),
            self.errand_requested.emit,
            current="",
            new=True,
        )

    def _change(self) -> None:
        self._ask(
            "Change the passphrase",
            f"The recovery key stays, and the old passphrase opens earlier backups. {ADVICE}",
            "Change passphrase",
            lambda typed: self._lock.change(typed.current, typed.new),
            lambda _: self.workspace.toast.say("The passphrase is changed."),
            current="Current passphrase or recovery key",
            new=True,
        )

    def _renew_recovery_key(self) -> None:
        self._ask(
            "Make a new recovery key",
            "Any earlier one stops opening this vault.",
            "Make a new key",
            lambda typed: self._lock.new_recovery_key(typed.current),
            lambda key: RecoveryKeyDialog(self, key).open(),
        )

    def _remove(self) -> None:
        lock = self._lock

        def check(typed: Typed) -> Errand:
            if not lock.opens(typed.current):
                raise Locked(WRONG)
            return Errand(
                "Decrypting your vault",
                lambda _: lock.remove(typed.current),
                _say_lock_is_removed,
                "The lock was not removed",
                typed.current,
            )

        self._ask(
            "Remove the lock?",
            "The vault is decrypted, and anybody who can read this computer's disk can read it.",
            "Remove the lock",
            check,
            self.errand_requested.emit,
        )

    def _use_keyring(self, wanted: bool) -> None:
        self.keyring.setChecked(not wanted)
        if wanted:
            self._ask(
                "Remember in the keyring",
                KEYRING,
                "Remember",
                lambda typed: self._lock.remember(typed.current),
                lambda _: None,
            )
        else:
            self.workspace.tasks.run(Lane.KEY, self, self._lock.forget, lambda _: self.refresh())

    def _ask(
        self,
        title: str,
        text: str,
        verb: str,
        work: Callable[[Typed], Any],
        done: Callable[[Any], object],
        **fields: Any,
    ) -> None:
        tasks = self.workspace.tasks
        dialog = PassphraseDialog(tasks, self, title, text, verb, work, done, **fields)
        dialog.accepted.connect(self.refresh)
        dialog.open()


def _say_lock_is_removed(window: QWidget, _: None) -> None:
    Dialog(
        window, "The lock is removed", "Your vault is no longer encrypted.", cancel="Close"
    ).open()
