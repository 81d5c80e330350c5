"""The way around the window, with the conversations and whatever is in progress."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from keepsake.ui import icons
from keepsake.ui.widgets.controls import Button, Glyph, Handler
from keepsake.ui.widgets.layouts import STRETCH, column, row, scrolling
from keepsake.ui.widgets.text import Label

# Each with its title and icon.
PLACES = {
    "chat": ("Chat", "message"),
    "memories": ("Memories", "memories"),
    "topics": ("Topics", "topics"),
    "sources": ("Sources", "sources"),
    "about": ("About me", "about"),
    "upkeep": ("Upkeep", "upkeep"),
    "settings": ("Settings", "settings"),
}


class Sidebar(QFrame):
    def __init__(
        self,
        go: Callable[[str], None],
        new_chat: Handler,
        off_the_record: Handler,
        lock_now: Handler | None,
        conversations: QWidget,
        activities: list[QWidget],
    ) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self.setFixedWidth(228)
        self._buttons = {
            place: Button(title, partial(go, place), look="nav", icon=icon, name=place)
            for place, (title, icon) in PLACES.items()
        }
        for button in self._buttons.values():
            button.setCheckable(True)
        for activity in activities:
            activity.setContentsMargins(11, 6, 8, 10)
        *places, settings = self._buttons.values()
        # In a low window the conversations shrink first, and then this part scrolls.
        conversations.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        conversations.setMinimumHeight(64)
        varying = scrolling(column(conversations, *activities, gap=2, grow=conversations))
        chat = Button("New chat", new_chat, icon="plus", name="newChat")
        unrecorded = Button(
            "Chat off the record", off_the_record, look="icon", icon="unseen", name="goOffTheRecord"
        )
        foot = row(settings, gap=4, grow=settings)
        if lock_now:
            foot.addWidget(Button("Lock now", lock_now, look="icon", icon="lock", name="lockNow"))
        self.setLayout(
            column(
                row(
                    Glyph(icons.LOGO, 28),
                    Label("Keepsake", "heading"),
                    STRETCH,
                    margins=(6, 8, 0, 14),
                ),
                row(chat, unrecorded, gap=4, grow=chat),
                10,
                *places,
                12,
                varying,
                foot,
                gap=2,
                margins=12,
                grow=varying,
            )
        )

    def mark(self, current: str) -> None:
        for place, button in self._buttons.items():
            button.setChecked(place == current)
