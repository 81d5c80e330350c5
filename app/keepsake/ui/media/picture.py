"""A picture, as large as there is room for."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QDialog, QSizePolicy, QWidget

from keepsake.ui import thumbnails
from keepsake.ui.theme import colors
from keepsake.ui.widgets.layouts import row


class Picture(QAbstractButton):
    def __init__(self, action: str) -> None:
        super().__init__()
        self.image = QImage()
        self.setObjectName("picture")
        self.setAccessibleName(action)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)

    def set_image(self, image: QImage) -> None:
        self.image = image
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(1, 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRect()
        area.setSize(self.image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio))
        area.moveTo((self.width() - area.width()) // 2, (self.height() - area.height()) // 2)
        with QPainter(self) as painter:
            thumbnails.paint(painter, self.image, area)
            if self.hasFocus():
                painter.setPen(QPen(QColor(colors().text), 1))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(area, thumbnails.RADIUS, thumbnails.RADIUS)


class Enlargement(QDialog):
    """The picture over the whole window, until a click or Esc."""

    def __init__(self, parent: QWidget, image: QImage) -> None:
        super().__init__(parent.window())
        self.setWindowTitle("Keepsake")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.picture = Picture("Close the picture")
        self.picture.set_image(image)
        self.picture.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.picture.clicked.connect(self.accept)
        self.setLayout(row(self.picture, margins=12))
        room = parent.window().size() * 0.95
        self.resize(image.size().scaled(room, Qt.AspectRatioMode.KeepAspectRatio))
