"""What fills the window while no memory may be seen."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from keepsake.errors import KeepsakeError, Locked
from keepsake.records import Progress
from keepsake.ui import icons
from keepsake.ui.lock.passphrases import ADVICE, WRONG, NewPassphrase, SecretField
from keepsake.ui.widgets.controls import Button, Glyph, Handler
from keepsake.ui.widgets.feedback import Callout, ProgressStrip
from keepsake.ui.widgets.layouts import STRETCH, Part, centered, column, row
from keepsake.ui.widgets.text import Label


class Attempt(NamedTuple):
    secret: str
    is_recovery_key: bool
    remember: bool


class Gate(QWidget):
    def __init__(self, name: str, icon: str, title: str, text: str, *parts: Part) -> None:
        super().__init__()
        self.setObjectName(name)
        labels = Label(title, "hero", wrap=True), Label(text, "muted", wrap=True)
        for label in labels:
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        glyph = row(Glyph(icon, 52, "accent"))
        body = column(STRETCH, glyph, *labels, 10, *parts, STRETCH, gap=10)
        self.setLayout(centered(body, 420, margins=28))


class WaitingGate(Gate):
    def __init__(self, step: str) -> None:
        progress = ProgressStrip("gateProgress")
        super().__init__("waitingGate", icons.LOGO, "Keepsake", "", progress)
        self.progress = progress
        progress.report(Progress(step))


class FailureGate(Gate):
    def __init__(self, error: KeepsakeError, *ways_on: Button) -> None:
        super().__init__("failureGate", "warning", "It cannot be opened", str(error), row(*ways_on))


class OfferGate(Gate):
    """The first thing that a new vault shows."""

    def __init__(self, chosen: Callable[[str], None], skipped: Handler) -> None:
        fields, error = NewPassphrase(), Callout("passphraseError", error=True)
        lock = Button("Lock my vault", look="primary", name="lockVault")
        skip = Button("Not now", skipped, look="link", name="skipPassphrase")
        super().__init__(
            "offerGate",
            "lock",
            "Choose a passphrase",
            "We recommend one. It encrypts your vault, so that nobody who gets hold of this "
            f"computer or a backup can read your memories. {ADVICE}",
            fields,
            error,
            lock,
            row(STRETCH, Label("You can add one later in Settings.", "small"), skip, STRETCH),
        )
        self._fields, self._error, self._chosen = fields, error, chosen
        self.setFocusProxy(fields)
        fields.first.returnPressed.connect(fields.again.setFocus)
        fields.again.returnPressed.connect(self._submit)
        lock.clicked.connect(self._submit)

    def _submit(self) -> None:
        try:
            self._chosen(self._fields.value())
        except KeepsakeError as error:
            self._error.say(str(error))


class UnlockGate(Gate):
    def __init__(
        self,
        title: str,
        text: str,
        attempt: Callable[[Attempt], None],
        *links: Button,
        may_remember: bool = False,
    ) -> None:
        field, error = SecretField("Passphrase", "passphrase"), Callout("unlockError", error=True)
        remember = QCheckBox("Remember in this computer's keyring")
        unlock = Button("Unlock", look="primary", name="unlock")
        other = Button("Use the recovery key", look="link", name="useRecoveryKey")
        ways = row(STRETCH, other, *links, STRETCH)
        super().__init__("unlockGate", "lock", title, text, field, remember, error, unlock, ways)
        self.field, self.remember, self.error = field, remember, error
        self._unlock, self._other, self._attempt = unlock, other, attempt
        self._is_recovery_key = False
        remember.setVisible(may_remember)
        self.setFocusProxy(field)
        field.returnPressed.connect(self._submit)
        unlock.clicked.connect(self._submit)
        other.clicked.connect(self._ask_for_the_other)

    def refuse(self, error: KeepsakeError) -> None:
        self.setEnabled(True)
        self._unlock.relabel("Unlock")
        self.error.say(WRONG if isinstance(error, Locked) else str(error))
        self.field.selectAll()
        self.field.setFocus()

    def _submit(self) -> None:
        # Given no passphrase, a vault would turn to the keyring or the environment.
        if secret := self.field.text():
            self.setEnabled(False)
            self._unlock.relabel("Unlocking…")
            self._attempt(Attempt(secret, self._is_recovery_key, self.remember.isChecked()))

    def _ask_for_the_other(self) -> None:
        self._is_recovery_key = by_key = not self._is_recovery_key
        label, modes = "Recovery key" if by_key else "Passphrase", SecretField.EchoMode
        self.field.setText("")
        self.field.setEchoMode(modes.Normal if by_key else modes.Password)
        self.field.setPlaceholderText(label)
        self.field.setAccessibleName(label)
        self.field.setFocus()
        self._other.relabel("Use the passphrase" if by_key else "Use the recovery key")
        self.error.hide()
