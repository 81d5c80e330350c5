"""Everything the window shows for one vault: the sidebar and the screens, wired together."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QStackedWidget, QWidget

from keepsake.records import Filter, Hit
from keepsake.ui.about.page import AboutPage
from keepsake.ui.audit.auditor import Auditor
from keepsake.ui.chat.conversations import Conversations
from keepsake.ui.chat.page import ChatPage
from keepsake.ui.embedder_offer import EmbedderOffer
from keepsake.ui.enricher import Enricher
from keepsake.ui.erasing.eraser import Eraser
from keepsake.ui.indexer import Indexer
from keepsake.ui.lock.idle import IdleWatch
from keepsake.ui.memories.page import MemoriesPage
from keepsake.ui.safekeeping.keeper import Safekeeper
from keepsake.ui.settings.page import SettingsPage
from keepsake.ui.sidebar import Sidebar
from keepsake.ui.sources.importer import Importer
from keepsake.ui.sources.page import SourcesPage
from keepsake.ui.tasks import Lane, Tasks
from keepsake.ui.topics.page import TopicsPage
from keepsake.ui.upkeep.caretaker import Caretaker
from keepsake.ui.upkeep.page import UpkeepPage
from keepsake.ui.welcome import WelcomePage
from keepsake.ui.widgets import dialogs
from keepsake.ui.widgets.controls import Button, Glyph, Handler, shortcut
from keepsake.ui.widgets.feedback import Toast
from keepsake.ui.widgets.layouts import column, frame, row
from keepsake.ui.widgets.text import ElidedLabel
from keepsake.ui.workspace import Workspace
from keepsake.vault import Vault


class Shell(QWidget):
    sample_requested = Signal()
    lock_requested = Signal()

    def __init__(self, vault: Vault, tasks: Tasks, leave_sample: Handler | None) -> None:
        super().__init__()
        self.setObjectName("shell")
        # Empty until it is known whether this is the first run.
        self.place = ""
        self.has_lock = vault.lock.is_set
        self._stack = QStackedWidget()
        content = frame(column(self._stack, gap=0))
        self.toast = Toast(content)
        self.workspace = workspace = Workspace(vault, tasks, self.toast, self)
        self.importer = Importer(workspace, self)
        self.eraser = Eraser(workspace, self)
        self.idle = IdleWatch(workspace)
        self.enricher = Enricher(workspace)
        self.indexer = Indexer(workspace, self.enricher)
        self.caretaker = Caretaker(workspace, self.enricher)
        self.auditor = Auditor(workspace, self)
        self.safekeeper = Safekeeper(workspace, self)
        self.embedder_offer = EmbedderOffer(workspace, self.indexer)
        self.conversations = Conversations(workspace, self.eraser)
        self.welcome = WelcomePage(self.importer)
        self.chat = ChatPage(workspace, self.eraser)
        self.memories = MemoriesPage(workspace, self.importer, self.eraser)
        self.topics = TopicsPage(workspace, self.importer)
        self.sources = SourcesPage(workspace, self.importer, self.eraser)
        self.about = AboutPage(workspace, self.caretaker, self.auditor)
        self.upkeep = UpkeepPage(workspace, self.caretaker, self.auditor)
        self.settings = SettingsPage(workspace, self.indexer, self.safekeeper)
        self._pages: dict[str, QWidget] = {
            "": QWidget(),
            "welcome": self.welcome,
            "chat": self.chat,
            "memories": self.memories,
            "topics": self.topics,
            "sources": self.sources,
            "about": self.about,
            "upkeep": self.upkeep,
            "settings": self.settings,
        }
        for page in self._pages.values():
            self._stack.addWidget(page)
        activities: list[QWidget] = [
            *(self.importer.strip, self.importer.watcher.strip, self.indexer.strip),
            *(self.enricher.strip, self.caretaker.strip, self.auditor.strip, self.safekeeper.strip),
        ]
        lock_now = self.lock_requested.emit if self.has_lock else None
        self._sidebar = Sidebar(
            self.go,
            self.open_chat,
            self.go_off_the_record,
            lock_now,
            self.conversations,
            activities,
        )
        banner = [_sample_banner(leave_sample)] if vault.is_demo else []
        main = column(*banner, self.embedder_offer, content, gap=0, grow=content)
        self.setLayout(row(self._sidebar, main, gap=0))
        self._connect()
        self._bind_keys()

        def begin(new: bool) -> None:
            if not self.place:
                self.go("welcome" if new else "chat")

        tasks.run(Lane.READ, self, partial(is_new, vault), begin, failed=lambda _: begin(False))
        self.indexer.start()
        self.enricher.look_again()
        self.importer.watcher.start()
        self.caretaker.keep_schedule()

    def go(self, place: str, then: Handler | None = None, *, is_detour: bool = False) -> None:
        """Show a screen, once any edit has been saved, so that the next answer can use it."""

        def arrive() -> None:
            if place != "chat" and not is_detour:
                self.chat.end_off_the_record()
            self._show(place)
            if then:
                then()

        self.memories.detail.settle(arrive)

    def open_chat(self, conversation_id: str | None = None) -> None:
        self.go("chat", partial(self.chat.open, conversation_id))

    def go_off_the_record(self) -> None:
        self.go("chat", self.chat.go_off_the_record)

    def _show(self, place: str) -> None:
        if place != self.place:
            self.place = place
            self._stack.setCurrentWidget(self._pages[place])
        self._pages[place].setFocus()
        self._sidebar.mark(place)
        self._mark_conversation()

    def _mark_conversation(self) -> None:
        self.conversations.mark(self.chat.conversation_id if self.place == "chat" else None)

    def _connect(self) -> None:
        self.workspace.tasks.failed.connect(self.toast.say)
        self.workspace.erased.connect(lambda: dialogs.dismiss(self.window()))
        self.welcome.sample_requested.connect(self.sample_requested)
        self.welcome.chat_requested.connect(self.open_chat)
        self.conversations.chosen.connect(self.open_chat)
        self.conversations.deleted.connect(self.chat.forget)
        self.chat.opened.connect(self._mark_conversation)
        self.chat.question_expected.connect(self.indexer.warm_if_cold)
        self.chat.settings_requested.connect(lambda: self.go("settings"))
        self.chat.transcript.cited.connect(partial(self._reveal, is_detour=True))
        importer, watcher = self.importer, self.importer.watcher
        for chore in (self.indexer, self.enricher, self.caretaker):
            for urgent, began, ended in (
                (self.chat, self.chat.reply_began, self.chat.reply_ended),
                (self.eraser, self.eraser.began, self.eraser.ended),
                (importer, importer.started, importer.finished),
                (watcher, watcher.started, watcher.finished),
            ):
                began.connect(partial(chore.give_way, urgent))
                ended.connect(partial(chore.go_on, urgent))
            importer.imported.connect(chore.retry)
        self.memories.detail.queued.connect(self.enricher.retry)
        self.sources.originals_wanted.connect(self.enricher.look_again)
        self.enricher.details_requested.connect(lambda: self.go("sources"))
        self.caretaker.details_requested.connect(lambda: self.go("upkeep"))
        self.about.quote_requested.connect(self._reveal_quote)
        self.upkeep.quote_requested.connect(self._reveal_quote)
        self.topics.audit_requested.connect(self.auditor.export)
        self.memories.audit_requested.connect(self.auditor.export)
        self.topics.memory_requested.connect(self._reveal)
        self.topics.browse_requested.connect(partial(self._browse, Filter()))
        self.memories.detail.refused.connect(self._stay_with_edit)
        self.sources.browse_requested.connect(lambda path: self._browse(Filter(source=path)))
        self.importer.started.connect(self._import_started)
        self.importer.imported.connect(self.embedder_offer.consider)
        self.importer.details_requested.connect(lambda: self.go("sources"))

    def _bind_keys(self) -> None:
        standard = QKeySequence.StandardKey
        keys: dict[str | QKeySequence.StandardKey, Handler] = {
            "Ctrl+1": partial(self.go, "chat"),
            "Ctrl+2": partial(self.go, "memories"),
            "Ctrl+3": partial(self.go, "topics"),
            "Ctrl+4": partial(self.go, "sources"),
            "Ctrl+5": partial(self.go, "about"),
            "Ctrl+6": partial(self.go, "upkeep"),
            "Ctrl+,": partial(self.go, "settings"),
            "Ctrl+N": self.open_chat,
            "Ctrl+Shift+P": self.go_off_the_record,
            "Ctrl+Shift+N": partial(self.go, "memories", self.memories.detail.new_note),
            "Ctrl+F": partial(self.go, "memories", self.memories.focus_search),
            "Ctrl+O": self.importer.choose_files,
            "Ctrl+Shift+O": self.importer.choose_folder,
            standard.Undo: self.workspace.undo,
            standard.Redo: self.workspace.redo,
        }
        for key, handler in keys.items():
            shortcut(key, self, handler)

    def _reveal(self, hit: Hit, *, is_detour: bool = False) -> None:
        self.go("memories", partial(self.memories.reveal, hit), is_detour=is_detour)

    def _reveal_quote(self, memory_id: str, words: str) -> None:
        def find() -> Hit:
            memory = self.workspace.vault.memories.get(memory_id)
            start = memory.body.find(words)
            return Hit(memory, start, start + len(words)) if start >= 0 else Hit(memory, 0, 0)

        self.workspace.tasks.run(Lane.READ, self, find, self._reveal)

    def _browse(self, where: Filter) -> None:
        self.go("memories", partial(self.memories.browse, where))

    def _stay_with_edit(self) -> None:
        self._sidebar.mark(self.place)
        self._mark_conversation()

    def _import_started(self) -> None:
        if self.place in ("", "welcome"):
            self.go("memories")


def is_new(vault: Vault) -> bool:
    return not (vault.memories.count() or vault.chats.all() or vault.sources.all())


def _sample_banner(leave: Handler | None) -> QWidget:
    text = ElidedLabel("This is a sample life. Everyone and everything in it is invented.")
    layout = row(Glyph("book", color="accent"), text, gap=10, margins=(24, 7, 18, 7), grow=text)
    if leave:
        layout.addWidget(Button("Go to my own vault", leave, look="link", name="leaveSample"))
    return frame(layout, name="demoBanner")
