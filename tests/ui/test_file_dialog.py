import pytest
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFileDialog, QToolButton, QTreeView

from keepsake.ui import theme
from keepsake.ui.widgets.dialogs import ask_for_paths


@pytest.fixture(params=["light", "dark"])
def dialog(ui, request, tmp_path):
    folder = tmp_path / "papers"
    folder.mkdir()
    (folder / "letter.txt").write_text("Dear Odile" * 200)
    theme.current().choose(request.param)
    ask_for_paths(ui.window, "Import files", QFileDialog.FileMode.ExistingFiles, print)
    dialog = ui.dialog()
    dialog.setViewMode(QFileDialog.ViewMode.Detail)
    dialog.setDirectory(str(folder))
    files = dialog.findChild(QTreeView)
    ui.until(lambda: files.model().rowCount(files.rootIndex()))
    yield dialog
    dialog.reject()
    theme.current().choose("system")


def test_the_header_is_in_the_theme(dialog):
    header = dialog.findChild(QTreeView).header()
    assert header.grab().toImage().pixelColor(2, 2) == QColor(theme.colors().page)


@pytest.mark.parametrize("name", ["backButton", "toParentButton"])
def test_arrows_stand_out_from_the_page(dialog, name):
    button = dialog.findChild(QToolButton, name)
    button.setEnabled(True)
    image = dialog.grab(button.geometry()).toImage()
    middle = image.pixelColor(image.rect().center())
    assert abs(middle.lightness() - QColor(theme.colors().page).lightness()) > 90


def test_no_column_is_cut_off(ui, dialog):
    files = dialog.findChild(QTreeView)
    ui.until(lambda: all(files.columnWidth(n) >= files.sizeHintForColumn(n) for n in range(4)))
    assert files.header().length() <= files.viewport().width()
