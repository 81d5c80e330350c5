"""Opens, hides and closes the window's vault, and shows a gate whenever it may not be seen."""

from collections.abc import Callable
from concurrent.futures import wait
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from keepsake.errors import Damaged, KeepsakeError, Locked
from keepsake.paths import vault_folder
from keepsake.ui import errands, theme, thumbnails
from keepsake.ui.chat.composer import Draft
from keepsake.ui.instance import Instance
from keepsake.ui.lock.gates import Attempt, FailureGate, OfferGate, UnlockGate, WaitingGate
from keepsake.ui.lock.passphrases import ADVICE, WRONG, PassphraseDialog
from keepsake.ui.safekeeping.restoring import ask_to_restore
from keepsake.ui.shell import Shell, is_new
from keepsake.ui.tasks import Lane, Tasks
from keepsake.ui.widgets import dialogs
from keepsake.ui.widgets.controls import Button
from keepsake.ui.widgets.feedback import Action
from keepsake.ui.widgets.layouts import discard
from keepsake.vault import Lock, Vault

# Seconds to wait for cancelled work before the vault is closed under it.
PATIENCE = 1.5
DECLINED = "passphrase_declined"


class _Opened(NamedTuple):
    vault: Vault
    appearance: str
    should_offer_lock: bool


class _Bookmark(NamedTuple):
    """Where the person was when the vault was closed."""

    place: str = ""
    conversation_id: str | None = None
    draft: Draft = Draft()


class Doorkeeper(QStackedWidget):
    """Opening and closing run in the write lane, so each follows the last and every write."""

    # There is something to show other than progress.
    ready = Signal()

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self.instance = Instance(self)
        self.vault: Vault | None = None
        self.shell: Shell | None = None
        self.gate: QWidget | None = None
        self.has_errand = False
        self._tasks = tasks
        self._folder = self._own_folder = vault_folder().resolve()
        self._bookmark = _Bookmark()

    @property
    def is_covered(self) -> bool:
        return self.shell is not None and self.gate is not None

    def open(self, folder: Path, *, sample: bool = False) -> bool:
        """False if another window has that vault, which then comes forward."""
        if not self.instance.claim(folder):
            return False
        self._close(PATIENCE)
        self._folder, self._bookmark = folder, _Bookmark()
        self._show_gate(WaitingGate(f"Opening {'the sample life' if sample else 'your vault'}"))
        self._open(partial(Vault.demo if sample else Vault, folder), sample)
        return True

    def adopt(self, vault: Vault) -> None:
        """Shows one that is open already."""
        self._admit(_prepared(vault)._replace(should_offer_lock=False))

    def cover(self) -> None:
        """Hides everything behind the passphrase, and leaves it running."""
        if self.shell and not self.gate:
            dialogs.hold(self.window())
            text = "Your vault is still open, so imports and upkeep go on."
            close = Button("Lock now", self.lock_now, look="link", name="lockNow")
            self._show_gate(UnlockGate("Keepsake is hidden", text, self._uncover, close))

    def lock_now(self) -> None:
        if not (shell := self.shell):
            return
        if shell.has_lock:
            # At once, as an edit may be slow to save, or be refused.
            self.cover()
            shell.memories.detail.settle(self._lock)
        else:
            settings = Action("Settings", partial(shell.go, "settings"))
            shell.toast.say("This vault has no passphrase to lock it with.", settings)

    def run_errand(self, errand: errands.Errand) -> None:
        def done(outcome: object) -> None:
            reopen()
            errand.done(self, outcome)

        def failed(error: KeepsakeError) -> None:
            reopen()
            dialogs.Dialog(self, errand.failure, str(error), cancel="Close").open()

        def reopen() -> None:
            self.has_errand = False
            self._open(partial(Vault, self._folder, passphrase=errand.passphrase))

        self._close(patience=None)
        self.has_errand = True
        self._show_gate(gate := WaitingGate(errand.step))
        job = self._tasks.job(gate, gate.progress.report, errand.on_notice)
        self._tasks.run(Lane.WRITE, self, partial(errand.work, job), done, failed)

    def shut_down(self) -> bool:
        """Stop all work and close the vault. False if a worker thread could not be stopped."""
        if self.shell:
            self.shell.workspace.stop_watching()
        clean = self._tasks.shut_down(self.vault.close if self.vault else lambda: None, PATIENCE)
        self.instance.release()
        return clean

    def _open(self, open_vault: Callable[[], Vault], is_sample: bool = False) -> None:
        def failed(error: KeepsakeError) -> None:
            if isinstance(error, Locked):
                self._ask_to_unlock()
            else:
                ways_on = [Button("Try again", again)]
                if isinstance(error, Damaged):
                    ways_on.append(Button("Restore a backup…", self._restore, name="restore"))
                if is_sample and self._folder != self._own_folder:
                    ways_on.append(Button("Go to my own vault", self._leave_sample))
                self._show_gate(FailureGate(error, *ways_on))
            self.ready.emit()

        def again() -> None:
            self._show_gate(WaitingGate("Opening"))
            self._open(open_vault, is_sample)

        self._tasks.run(Lane.WRITE, self, lambda: _prepared(open_vault()), self._admit, failed)

    def _admit(self, opened: _Opened) -> None:
        self.vault = vault = opened.vault
        self._folder = vault.folder
        if not vault.is_demo:
            self._own_folder = vault.folder
        theme.current().choose(opened.appearance)
        if opened.should_offer_lock:
            self._offer_lock(vault)
        else:
            self._show_shell(vault)
        self.ready.emit()

    def _offer_lock(self, vault: Vault) -> None:
        def skip() -> None:
            self._show_shell(vault).workspace.write(partial(vault.settings.set, DECLINED, True))

        def lock(passphrase: str) -> None:
            self.run_errand(errands.locking(vault.lock, passphrase))

        self._show_gate(OfferGate(lock, skip))

    def _show_shell(self, vault: Vault) -> Shell:
        # With KEEPSAKE_VAULT naming the sample's own folder, there is no other vault to go to.
        leave = self._leave_sample if vault.folder != self._own_folder else None
        bookmark, self._bookmark = self._bookmark, _Bookmark()
        self.shell = shell = Shell(vault, self._tasks, leave)
        shell.sample_requested.connect(self._try_sample)
        shell.lock_requested.connect(self.lock_now)
        shell.settings.restore_requested.connect(self._restore)
        shell.settings.lock.errand_requested.connect(self.run_errand)
        shell.idle.went_idle.connect(self.cover)
        shell.memories.detail.refused.connect(self._explain_open_vault)
        self.addWidget(shell)
        self._show_gate(None)
        if bookmark.place:
            shell.chat.open(bookmark.conversation_id)
            shell.chat.composer.give_back(*bookmark.draft)
            shell.go(bookmark.place)
        return shell

    def _show_gate(self, gate: QWidget | None) -> None:
        previous, self.gate = self.gate, gate
        if gate:
            self.addWidget(gate)
            self.setCurrentWidget(gate)
            gate.setFocus()
        elif self.shell:
            self.setCurrentWidget(self.shell)
        if previous:
            self.removeWidget(previous)
            discard(previous)

    def _close(self, patience: float | None) -> None:
        if shell := self.shell:
            dialogs.dismiss(self.window(), lasting_too=True)
            dialogs.release(self.window())
            shell.chat.end_off_the_record()
            draft = shell.chat.composer.take_draft()
            self._bookmark = _Bookmark(shell.place, shell.chat.conversation_id, draft)
            shell.workspace.stop_watching()
            self.removeWidget(shell)
            discard(shell)
        if vault := self.vault:
            unfinished = self._tasks.abandon()

            def close() -> None:
                wait(unfinished, patience)
                vault.close()
                thumbnails.forget()

            self._tasks.run(Lane.WRITE, self, close)
        self.shell = self.vault = None

    def _lock(self) -> None:
        self._close(PATIENCE)
        self._ask_to_unlock()

    def _explain_open_vault(self) -> None:
        if self.is_covered and isinstance(self.gate, UnlockGate):
            self.gate.error.say("The vault stays open, as an edit in Memories cannot be saved.")

    def _ask_to_unlock(self) -> None:
        def unlock(attempt: Attempt) -> None:
            def admit(opened: _Opened) -> None:
                self._admit(opened)
                self._follow_up(attempt)

            open_vault = partial(Vault, self._folder, passphrase=attempt.secret)
            self._tasks.run(Lane.WRITE, gate, lambda: _prepared(open_vault()), admit, gate.refuse)

        text = "Nothing is imported, watched or kept up until you unlock it."
        may_remember = not Lock(self._folder).is_remembered
        gate = UnlockGate("Your vault is locked", text, unlock, may_remember=may_remember)
        self._show_gate(gate)

    def _uncover(self, attempt: Attempt) -> None:
        def check() -> None:
            if not Lock(self._folder).opens(attempt.secret):
                raise Locked(WRONG)

        def admit(_: None) -> None:
            if self.shell:
                self.shell.idle.restart()
            self._show_gate(None)
            dialogs.release(self.window())
            self._follow_up(attempt)

        if isinstance(gate := self.gate, UnlockGate):
            self._tasks.run(Lane.KEY, gate, check, admit, gate.refuse)

    def _follow_up(self, attempt: Attempt) -> None:
        lock = Lock(self._folder)
        if attempt.remember:
            self._tasks.run(Lane.KEY, self, partial(lock.remember, attempt.secret))
        if attempt.is_recovery_key and (shell := self.shell):
            PassphraseDialog(
                self._tasks,
                self,
                "Choose a new passphrase",
                f"It takes the place of the one that you forgot. {ADVICE}",
                "Change passphrase",
                lambda typed: lock.change(attempt.secret, typed.new),
                lambda _: shell.toast.say("The passphrase is changed."),
                current="",
                new=True,
            ).open()

    def _restore(self) -> None:
        ask_to_restore(self._tasks, self, Lock(self._folder), self.run_errand)

    def _try_sample(self) -> None:
        self._switch(_sample_folder(self._own_folder), sample=True)

    def _leave_sample(self) -> None:
        self._switch(self._own_folder, sample=False)

    def _switch(self, folder: Path, *, sample: bool) -> None:
        def begin() -> None:
            if not self.open(folder, sample=sample) and self.shell:
                self.shell.toast.say("That vault is open in another window.")

        if self.shell:
            self.shell.memories.detail.settle(begin)
        else:
            begin()


def _prepared(vault: Vault) -> _Opened:
    is_decided = vault.is_demo or vault.lock.is_set or vault.settings.get(DECLINED)
    appearance = vault.settings.get(theme.SETTING, "system")
    return _Opened(vault, appearance, not is_decided and is_new(vault))


def _sample_folder(own: Path) -> Path:
    """The usual place, or beside the person's vault if they keep that somewhere else."""
    # KEEPSAKE_VAULT makes every name resolve to one folder.
    overridden = vault_folder("one") == vault_folder("another")
    usual = not overridden and own == vault_folder().resolve()
    return vault_folder("demo").resolve() if usual else own.with_name(f"{own.name}-sample")
