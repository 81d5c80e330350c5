"""Small questions. None runs an event loop of its own: the answer comes to a callback."""

from collections.abc import Callable, Sequence
from pathlib import PurePath

from PySide6.QtCore import QEvent, QSize, QStandardPaths, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QHeaderView, QToolButton, QTreeView, QWidget

from keepsake.ui.widgets.controls import Button, Field, Handler
from keepsake.ui.widgets.layouts import STRETCH, Part, column, row
from keepsake.ui.widgets.text import Label


class Dialog(QDialog):
    WIDTH = 440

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
        layout = column(
            Label(title, "heading", wrap=True),
            Label(text, "muted", wrap=True),
            *body,
            6,
            row(STRETCH, Button(cancel, self.reject, name="cancel"), *choices, *confirm),
            gap=12,
            margins=24,
        )
        self.setLayout(layout)
        for button in confirm:
            button.setDefault(True)
        if then:
            self.accepted.connect(then)
        self.ensurePolished()
        self.resize(self.WIDTH, layout.totalHeightForWidth(self.WIDTH))

    def event(self, event: QEvent) -> bool:
        # Chips wrap once they have their width, and again as they are chosen.
        if event.type() == QEvent.Type.LayoutRequest:
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
        return super().event(event)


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
