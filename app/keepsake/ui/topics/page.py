"""The topics, beside the memories under the selected one."""

from functools import partial

from PySide6.QtCore import QModelIndex, Signal

from keepsake.errors import KeepsakeError
from keepsake.records import Filter, Hit, Topic
from keepsake.ui import wording
from keepsake.ui.audit.choosing import Scope
from keepsake.ui.memories.listing import MemoryList
from keepsake.ui.sources.importer import Importer
from keepsake.ui.topics.tree import Branch, TopicTree, read_branches
from keepsake.ui.widgets.controls import Button
from keepsake.ui.widgets.feedback import Action, EmptyState
from keepsake.ui.widgets.layouts import column, frame, row, side_by_side
from keepsake.ui.widgets.text import ElidedLabel, Label
from keepsake.ui.workspace import Screen, Workspace


class TopicsPage(Screen):
    memory_requested = Signal(Hit)
    browse_requested = Signal()
    audit_requested = Signal(Scope)

    def __init__(self, workspace: Workspace, importer: Importer) -> None:
        super().__init__(workspace, "topicsPage")
        self._importer = importer
        self._listed: int | None = None
        self._reading_tree = self.latest_read()
        self._listing = self.latest_read()
        self.tree = TopicTree()
        self.list = MemoryList(workspace)
        self.heading = ElidedLabel(look="heading")
        self.summary = ElidedLabel(look="small")
        self.empty = EmptyState("noTopics", "topics")
        self._lay_out()
        self.setFocusProxy(self.tree)
        self.tree.toggled.connect(self._read_tree)
        self.tree.chosen.connect(self._list_memories)
        # Not `chosen`, or the first arrow key would leave the screen.
        self.list.clicked.connect(self._open)
        self.list.activated.connect(self._open)

    def refresh(self) -> None:
        self.list.rows.expire()
        self._read_tree()

    def let_go(self) -> None:
        self.heading.setText("")
        self.summary.setText("")

    def _lay_out(self) -> None:
        advice = ElidedLabel("Your memories, sorted by what they are about.", "muted")
        header = column(Label("Topics", "title"), advice, gap=4, margins=(24, 20, 24, 14))
        left = frame(row(self.tree, margins=(12, 10, 8, 0)))
        left.setMinimumWidth(240)
        audit = Button("Export audit…", self._audit, look="link", name="auditTopic")
        below = row(self.summary, audit, grow=self.summary)
        caption = column(self.heading, below, gap=0, margins=(22, 14, 12, 4))
        right = frame(column(caption, self.list, gap=0, grow=self.list))
        right.setMinimumWidth(296)
        self._body = side_by_side(left, right, 48)
        content = column(self._body, self.empty, gap=0)
        self.setLayout(column(header, frame(look="rule"), content, gap=0, grow=content))

    def _read_tree(self) -> None:
        read = partial(read_branches, self.vault.topics.children, self.tree.opened())
        self._reading_tree.run(read, self._show_tree, self._failed)

    def _show_tree(self, branches: tuple[Branch, ...]) -> None:
        self.tree.show_branches(branches)
        if branches:
            self.empty.hide()
            self._body.show()
            self._list_memories()
        else:
            self._listing.run(self.vault.unindexed, self._show_no_topics, self._failed)

    def _list_memories(self) -> None:
        if path := self.tree.path:
            ids = partial(self.vault.memories.ids, Filter(topic=path[-1].id))
            self._listing.run(ids, partial(self._show_memories, path), self._failed)

    def _show_memories(self, path: tuple[Topic, ...], ids: list[str]) -> None:
        *above, topic = path
        self.heading.setText(wording.topic(topic))
        within = f"in {wording.topic_path(above)}" if above else None
        self.summary.setText(wording.joined(wording.memories(len(ids)), within))
        self.list.show_ids(ids, keep_place=topic.id == self._listed)
        self._listed = topic.id

    def _open(self, index: QModelIndex) -> None:
        if memory := self.list.rows.memory(index.row()):
            self.memory_requested.emit(Hit(memory, 0, 0))

    def _audit(self) -> None:
        self.audit_requested.emit(Scope(topic=self.tree.path))

    def _show_no_topics(self, unindexed: int) -> None:
        if unindexed:
            self._explain(
                "Topics are on their way",
                "They appear once your memories have been indexed by meaning. "
                "Until then, browse or search in Memories.",
                Action("Show all memories", self.browse_requested.emit),
            )
        else:
            self._explain(
                "No topics yet",
                "Import files or write some notes, and Keepsake will sort them into topics.",
                Action("Import files", self._importer.choose_files),
            )

    def _failed(self, error: KeepsakeError) -> None:
        self._explain("Topics could not be read", str(error), Action("Try again", self.refresh))

    def _explain(self, title: str, text: str, action: Action) -> None:
        self._body.hide()
        self.empty.explain(title, text, action)
