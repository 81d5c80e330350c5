"""Shows a reply's Markdown. Imported text can steer a reply, so it gets no HTML and no images."""

import math

from markdown_it import MarkdownIt
from PySide6.QtCore import QEvent, QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QTextOption
from PySide6.QtWidgets import QSizePolicy, QTextBrowser

from keepsake.ui.theme import colors
from keepsake.ui.widgets.dialogs import Dialog
from keepsake.ui.widgets.text import one_line

ALLOWED_SCHEMES = ("https", "http", "mailto")
LINE_HEIGHT = 125


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return QUrl(url).scheme() in ALLOWED_SCHEMES


_MARKDOWN = _Markdown("js-default", {"html": False, "breaks": True}).disable("image")


class Prose(QTextBrowser):
    """Selectable text that is exactly as tall as it needs to be."""

    def __init__(self, name: str) -> None:
        super().__init__(openLinks=False)
        self._markdown: str | None = None
        self.setAccessibleName(name)
        self.setAcceptDrops(False)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.document().setDocumentMargin(0)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.anchorClicked.connect(self._offer_link)

    def set_markdown(self, text: str) -> None:
        self._markdown = text
        self.document().setDefaultStyleSheet(
            f"p, li {{ line-height: {LINE_HEIGHT}%; }} p {{ margin: 0 0 8px 0; }}"
            f"a {{ color: {colors().accent}; }} blockquote {{ color: {colors().muted}; }}"
            f"code, pre {{ background: {colors().hover}; white-space: pre-wrap; }}"
            "ul, ol { margin: 0 0 8px 22px; -qt-list-indent: 0; } blockquote { margin-left: 16px; }"
            "h1, h2, h3 { font-size: large; } td, th { padding: 3px 14px 3px 0; }"
        )
        self.setHtml(_MARKDOWN.render(text).rstrip())

    def sizeHint(self) -> QSize:
        lines = self.toPlainText().splitlines() or [""]
        widest = max(self.fontMetrics().horizontalAdvance(line[:200]) for line in lines)
        return QSize(widest + 4, self.height())

    def minimumSizeHint(self) -> QSize:
        return QSize(1, self.height())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self._markdown is not None:
            self.set_markdown(self._markdown)

    def _fit(self) -> None:
        self.setFixedHeight(math.ceil(self.document().size().height()))

    def _offer_link(self, url: QUrl) -> None:
        # A link's text can hide where it leads, and its address can carry memories away.
        if url.scheme() in ALLOWED_SCHEMES:
            Dialog(
                self,
                "Open this link?",
                one_line(bytes(url.toEncoded().data()).decode()),
                verb="Open",
                then=lambda: QDesktopServices.openUrl(url),
            ).open()
