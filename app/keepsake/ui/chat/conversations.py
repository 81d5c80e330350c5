"""The list of conversations in the sidebar."""

from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from keepsake.records import Conversation
from keepsake.ui.erasing.eraser import Eraser
from keepsake.ui.widgets.controls import Button, menu, shortcut
from keepsake.ui.widgets.dialogs import Dialog, ask_for_text
from keepsake.ui.widgets.layouts import column, row
from keepsake.ui.widgets.text import Label, one_line, tooltip
from keepsake.ui.workspace import Screen, Workspace


class Conversations(Screen):
    chosen = Signal(str)
    deleted = Signal(str)

    def __init__(self, workspace: Workspace, eraser: Eraser) -> None:
        super().__init__(workspace, "conversationList")
        self._eraser = eraser
        self._all: list[Conversation] = []
        self._marked: str | None = None
        self._read = self.latest_read()
        self.list = QListWidget()
        self.list.setObjectName("conversations")
        self.list.setAccessibleName("Conversations")
        self.list.setUniformItemSizes(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(self._menu_at)
        self.list.itemClicked.connect(self._choose)
        self.list.itemActivated.connect(self._choose)
        shortcut("F2", self.list, self.rename, focused=True)
        shortcut(QKeySequence.StandardKey.Delete, self.list, self.delete, focused=True)
        shortcut("Shift+Delete", self.list, self.erase, focused=True)
        self._menu = menu(
            self, {"Rename…": self.rename, "Delete…": self.delete, "Erase…": self.erase}
        )
        self._more = Button("Rename, delete or erase this conversation", look="icon", icon="more")
        self._more.setMenu(self._menu)
        self._hint = Label("Start one with New chat.", "small", wrap=True)
        self._hint.setContentsMargins(11, 0, 8, 0)
        title = Label("Conversations", "section")
        title.setFixedHeight(30)
        self.setLayout(
            column(row(11, title, self._more, gap=0, grow=title), self._hint, self.list, gap=2)
        )

    def refresh(self) -> None:
        self._read.run(self.vault.chats.all, self._show)

    def mark(self, conversation_id: str | None) -> None:
        """Show which conversation is open."""
        self._marked = conversation_id
        ids = [conversation.id for conversation in self._all]
        self.list.setCurrentRow(ids.index(conversation_id) if conversation_id in ids else -1)
        self._more.setVisible(conversation_id in ids)

    def rename(self) -> None:
        if conversation := self._current():
            rename = partial(self.vault.chats.rename, conversation.id)
            ask_for_text(
                self,
                "Rename conversation",
                "Give it a name that you will recognise.",
                conversation.title,
                "Rename",
                lambda title: self.workspace.write(partial(rename, title)),
            )

    def delete(self) -> None:
        if conversation := self._current():
            Dialog(
                self,
                "Delete this conversation?",
                f"“{one_line(conversation.title, 80)}” will be removed. What you said in it moves "
                "to the trash in Memories, where you can restore it.",
                verb="Delete",
                then=partial(self._delete, conversation.id),
            ).open()

    def erase(self) -> None:
        if conversation := self._current():
            self._eraser.conversation(conversation.id)

    def _delete(self, conversation_id: str) -> None:
        self.workspace.write(
            partial(self.vault.chats.delete, conversation_id),
            lambda _: self.deleted.emit(conversation_id),
        )

    def _show(self, conversations: list[Conversation]) -> None:
        self._hint.setVisible(not conversations)
        if conversations == self._all:
            return
        self._all = conversations
        position = self.list.verticalScrollBar().value()
        self.list.clear()
        for conversation in conversations:
            item = QListWidgetItem(one_line(conversation.title), self.list)
            item.setToolTip(tooltip(conversation.title))
        self.mark(self._marked)
        self.list.verticalScrollBar().setValue(position)

    def _current(self) -> Conversation | None:
        index = self.list.currentRow()
        return self._all[index] if index >= 0 else None

    def _choose(self, item: QListWidgetItem) -> None:
        self.chosen.emit(self._all[self.list.row(item)].id)

    def _menu_at(self, position: QPoint) -> None:
        if item := self.list.itemAt(position):
            self.list.setCurrentItem(item)
            self._choose(item)
            self._menu.popup(self.list.viewport().mapToGlobal(position))
