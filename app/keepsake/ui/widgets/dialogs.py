"""Small questions. None runs an event loop of its own: the answer comes to a callback."""

from collections.abc import Callable, Sequence
from pathlib import PurePath

from PySide6.QtCore import QEvent, QSize, QStandardPaths, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QFileDialog,
    QHeaderView,
    QToolButton,
    QToolTip,
    QTreeView,
    QWidget,
)

from keepsake.ui.widgets.controls import Button, Field, Handler
from keepsake.ui.widgets.layouts import STRETCH, Part, column, row
from keepsake.ui.widgets.text import Label

# Set on a window whose dialogs may not be seen, and on each dialog that waits for it.
_HELD = "held"


class Dialog(QDialog):
    WIDTH = 440
    # It shows nothing from the vault, so an erasure leaves it open.
    lasting = False

    def __init__(
        self,
        parent: QWidget,
        title: str,
        text: str,
        *body: Part,
        verb: str = "",
        then: Handler | None = None,
        choices: Sequence[Button] = (),
        cancel: str = "Cancel",
    ) -> None:
        """It offers a `verb`, which Enter also gives, or `choices` that stand equal."""
        super().__init__(parent.window())
        self.setWindowTitle("Keepsake")
        self.setAccessibleName(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        confirm = [Button(verb, self.accept, look="primary", name="confirm")] if verb else []
        self.heading = Label(title, "heading", wrap=True)
        self.text = Label(text, "muted", wrap=True)
        self.cancel = Button(cancel, self.reject, name="cancel")
        self._busy = False
        layout = column(
            self.heading,
            self.text,
            *body,
            6,
            row(STRETCH, self.cancel, *choices, *confirm),
            gap=12,
            margins=24,
        )
        self.setLayout(layout)
        for button in confirm:
            button.setDefault(True)
        if then:
            self.accepted.connect(then)
        self._layout = layout
        self.fit()

    def fit(self) -> None:
        self.ensurePolished()
        self._layout.activate()
        self.resize(self.WIDTH, self._layout.totalHeightForWidth(self.WIDTH))

    def set_busy(self, busy: bool) -> None:
        """While it waits for work that cannot be taken back, it takes no input and stays."""
        self._busy = busy
        for control in (*self.findChildren(QAbstractButton), *self.findChildren(Field)):
            control.setEnabled(not busy)

    def open(self) -> None:
        if (window := self.parentWidget()) and window.property(_HELD):
            self.setProperty(_HELD, True)
        else:
            super().open()

    def reject(self) -> None:
        if not self._busy:
            super().reject()

    def event(self, event: QEvent) -> bool:
        # Chips wrap once they have their width, and again as they are chosen.
        if event.type() == QEvent.Type.LayoutRequest:
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
        return super().event(event)


def hold(window: QWidget) -> None:
    """Hides its dialogs as they are, and any that open later, until `release`."""
    window.setProperty(_HELD, True)
    _close_popups()
    for dialog in window.findChildren(QDialog):
        if dialog.isVisible():
            dialog.setProperty(_HELD, True)
            dialog.hide()


def release(window: QWidget) -> None:
    window.setProperty(_HELD, False)
    for dialog in window.findChildren(QDialog):
        if dialog.property(_HELD):
            dialog.setProperty(_HELD, False)
            dialog.open()


def dismiss(window: QWidget, *, lasting_too: bool = False) -> None:
    _close_popups()
    for dialog in window.findChildren(QDialog):
        is_open = dialog.isVisible() or dialog.property(_HELD)
        is_lasting = isinstance(dialog, QFileDialog) or (
            isinstance(dialog, Dialog) and dialog.lasting
        )
        if is_open and (lasting_too or not is_lasting):
            dialog.setProperty(_HELD, False)
            dialog.done(QDialog.DialogCode.Rejected)
            dialog.deleteLater()


def _close_popups() -> None:
    QToolTip.hideText()
    while popup := QApplication.activePopupWidget():
        popup.close()


def ask_for_text(
    parent: QWidget, title: str, text: str, value: str, verb: str, then: Callable[[str], object]
) -> None:
    def accept() -> None:
        if answer := field.text().strip():
            then(answer)

    field = Field(title)
    field.setText(value)
    field.selectAll()
    Dialog(parent, title, text, field, verb=verb, then=accept).open()


def ask_for_paths(
    parent: QWidget,
    title: str,
    mode: QFileDialog.FileMode,
    then: Callable[[list[str]], object],
    pattern: str = "",
) -> None:
    _browse(QFileDialog(parent.window(), title, filter=pattern, fileMode=mode), then)


def ask_where_to_save(
    parent: QWidget, title: str, name: str, then: Callable[[str], object]
) -> None:
    suffix = PurePath(name).suffix
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    dialog = QFileDialog(parent.window(), title, folder, f"{suffix[1:].upper()} (*{suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(name)
    _browse(dialog, lambda paths: then(paths[0]))


def _browse(dialog: QFileDialog, then: Callable[[list[str]], object]) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    dialog.accepted.connect(lambda: then(dialog.selectedFiles()))
    dialog.open()
    # Only Qt's own dialog has widgets; the system's has none.
    if files := dialog.findChild(QTreeView, "treeView"):
        _fit_columns(files.header())
        _draw_arrows_in_text_color(dialog)
        dialog.resize(dialog.size().expandedTo(QSize(820, 500)))


def _fit_columns(header: QHeaderView) -> None:
    header.setStretchLastSection(False)
    header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)


def _draw_arrows_in_text_color(dialog: QFileDialog) -> None:
    """The stock icons are black in either theme."""
    for name, arrow in (
        ("backButton", Qt.ArrowType.LeftArrow),
        ("forwardButton", Qt.ArrowType.RightArrow),
        ("toParentButton", Qt.ArrowType.UpArrow),
    ):
        if button := dialog.findChild(QToolButton, name):
            button.setArrowType(arrow)
