"""The tree of topics, which reads only its open branches and keeps its place as they change."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRect, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHeaderView, QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem

from keepsake.records import Topic
from keepsake.ui import icons, wording
from keepsake.ui.memories.model import Index
from keepsake.ui.theme import colors
from keepsake.ui.widgets.text import one_line, tooltip

NAME, COUNT = range(2)
INDENT = 20


@dataclass(frozen=True, slots=True)
class Branch:
    topic: Topic
    # Empty unless the topic is open.
    branches: tuple["Branch", ...]


def read_branches(
    children: Callable[[int | None], list[Topic]],
    opened: Sequence[Topic],
    parent: int | None = None,
) -> tuple[Branch, ...]:
    topics = children(parent)
    still_open = {_successor(each, topics) for each in opened}
    return tuple(
        Branch(topic, read_branches(children, opened, topic.id) if topic in still_open else ())
        for topic in topics
    )


def _successor(old: Topic, topics: Sequence[Topic]) -> Topic | None:
    """Sorting again gives a topic a new id, but often the same name."""
    namesakes = (each for each in topics if (each.level, each.name) == (old.level, old.name))
    return next((each for each in topics if each.id == old.id), next(namesakes, None))


class TopicItem(QTreeWidgetItem):
    def __init__(self, branch: Branch, above: Sequence[Topic] = ()) -> None:
        self.topic = topic = branch.topic
        self.path = (*above, topic)
        self.items = [TopicItem(each, self.path) for each in branch.branches]
        name = one_line(wording.topic(topic))
        super().__init__([name, f"{topic.memories:,}"])
        self.setToolTip(NAME, tooltip(name))
        self.setTextAlignment(COUNT, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.addChildren(self.items)
        if topic.has_children:
            self.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)


class TopicTree(QTreeWidget):
    # The person moved to another topic.
    chosen = Signal()
    # The person opened or closed a topic, so there are other branches to read.
    toggled = Signal()

    def __init__(self) -> None:
        super().__init__(columnCount=2)
        self.domains: list[TopicItem] = []
        self._branches: tuple[Branch, ...] = ()
        self.setObjectName("topicTree")
        self.setAccessibleName("Topics")
        self.setHeaderHidden(True)
        self.setIndentation(INDENT)
        self.setUniformRowHeights(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(COUNT, QHeaderView.ResizeMode.ResizeToContents)
        self.currentItemChanged.connect(self.chosen)
        self.itemExpanded.connect(self.toggled)
        self.itemCollapsed.connect(self.toggled)

    @property
    def path(self) -> tuple[Topic, ...]:
        """The selected topic, from its domain down."""
        item = self.currentItem()
        return item.path if isinstance(item, TopicItem) else ()

    def opened(self) -> list[Topic]:
        return [item.topic for item in _walk(self.domains) if item.isExpanded()]

    def show_branches(self, branches: tuple[Branch, ...]) -> None:
        if branches == self._branches:
            return
        self._branches = branches
        path, position = self.path, self.verticalScrollBar().value()
        with QSignalBlocker(self):
            self.clear()
            self.domains = [TopicItem(branch) for branch in branches]
            self.addTopLevelItems(self.domains)
            for item in _walk(self.domains):
                item.setExpanded(bool(item.items))
            if self.domains:
                self.setCurrentItem(_nearest(path, self.domains) or self.domains[0])
        self.doItemsLayout()
        self.verticalScrollBar().setValue(position)

    def drawRow(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        # A style sheet would round each cell, and not the row.
        if self.selectionModel().isSelected(index):
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colors().accent_soft))
            area = QRect(0, option.rect.top(), self.viewport().width(), option.rect.height())
            painter.drawRoundedRect(area, 8, 8)
            painter.restore()
        super().drawRow(painter, option, index)

    def drawBranches(self, painter: QPainter, rect: QRect, index: Index) -> None:
        if self.model().hasChildren(index):
            arrow = QRect(rect.right() - 16, rect.center().y() - 7, 16, 16)
            name = "expand" if self.isExpanded(index) else "collapsed"
            icons.paint(painter, name, colors().muted, arrow)


def _walk(items: Sequence[TopicItem]) -> Iterator[TopicItem]:
    for item in items:
        yield item
        yield from _walk(item.items)


def _nearest(path: Sequence[Topic], domains: Sequence[TopicItem]) -> TopicItem | None:
    """The topic that `path` leads to or, if that is gone, the closest one above it."""
    items = {item.topic: item for item in _walk(domains)}
    survivors = (_successor(topic, list(items)) for topic in reversed(path))
    return next((items[topic] for topic in survivors if topic), None)
