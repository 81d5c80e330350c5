"""The editable fields of one memory, and which of them the person has changed."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QTextCursor
from PySide6.QtWidgets import QGridLayout, QPlainTextEdit, QTextEdit, QWidget

from keepsake.errors import KeepsakeError
from keepsake.records import Memory, Topic
from keepsake.ui import wording
from keepsake.ui.theme import colors
from keepsake.ui.widgets.controls import Button, Field
from keepsake.ui.widgets.layouts import Flow, column, frame, row
from keepsake.ui.widgets.text import ElidedLabel, Label, tooltip, utf16_length

# What each field shows, by the name that `vault.memories.edit` has for it.
Draft = dict[str, Any]


class LineField(Field):
    def value(self) -> str:
        return self.text()

    def set_value(self, text: str) -> None:
        self.setText(text)
        self.setCursorPosition(0)


class TextField(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True, placeholderText="Write something to remember")
        self.setObjectName("text")
        self.setAccessibleName("Text")
        self.setAcceptDrops(False)
        self.document().setDocumentMargin(7)

    def value(self) -> str:
        # Unlike toPlainText, this leaves no-break spaces as they are.
        return self.document().toRawText().replace("\u2029", "\n")

    def set_value(self, text: str) -> None:
        self.setExtraSelections([])
        self.setPlainText(text)

    def highlight(self, text: str, start: int, end: int) -> None:
        """Mark `text[start:end]` and scroll to it, where `text` is what the field was given."""
        first, last = (utf16_length(text[:at].replace("\r\n", "\n")) for at in (start, end))
        cursor = self.textCursor()
        cursor.setPosition(first)
        self.setTextCursor(cursor)
        self.centerCursor()
        cursor.setPosition(last, QTextCursor.MoveMode.KeepAnchor)
        self._mark(cursor)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            for selection in self.extraSelections():
                self._mark(selection.cursor)

    def _mark(self, cursor: QTextCursor) -> None:
        selection = QTextEdit.ExtraSelection()
        selection.cursor = cursor
        selection.format.setBackground(QColor(colors().highlight))
        self.setExtraSelections([selection])


class TagsField(Flow):
    textChanged = Signal()
    # A tag was added or removed, which needs no further confirmation.
    committed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._tags: tuple[str, ...] = ()
        self.entry = Field("Add a tag", look="inline", name="tag")
        self.entry.setMaximumWidth(110)
        self.entry.textChanged.connect(self.textChanged)
        self.entry.returnPressed.connect(lambda: self._commit(self.value()))
        self.set_value(())

    def value(self) -> tuple[str, ...]:
        """The tags, with the one being typed, so that leaving does not lose it."""
        typed = self.entry.text().strip()
        return (*self._tags, typed) if typed and typed not in self._tags else self._tags

    def set_value(self, tags: Iterable[str]) -> None:
        self._tags = tuple(tags)
        self.entry.clear()
        self.set_widgets([*map(self._chip, self._tags), self.entry])

    def setReadOnly(self, read_only: bool) -> None:
        self.setEnabled(not read_only)

    def _chip(self, tag: str) -> Button:
        chip = Button(tag, partial(self._remove, tag), look="chip", icon="close", name="tagChip")
        chip.setToolTip(tooltip(f"Remove the tag {tag}"))
        return chip

    def _remove(self, tag: str) -> None:
        self._commit(each for each in self.value() if each != tag)

    def _commit(self, tags: Iterable[str]) -> None:
        self.set_value(tags)
        self.textChanged.emit()
        self.committed.emit()


class MemoryForm(QWidget):
    edited = Signal()
    save_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("memoryForm")
        self.title = LineField("Title", "Add a title", look="title", name="title")
        self.time = LineField("When", "Add a date, as 2024-03-05 14:30", look="inline", name="time")
        self.author = LineField("From", "Add a person", look="inline", name="author")
        self.place = LineField("Place", "Add a place", look="inline", name="place")
        self.tags = TagsField()
        self.topic = ElidedLabel(look="fact")
        self.text = TextField()
        self._fields: dict[str, LineField | TextField | TagsField] = {
            name: getattr(self, name)
            for name in ("title", "time", "author", "place", "tags", "text")
        }
        # The values the fields were given, and how they read back: Qt changes line ends.
        self._stored = self.draft()
        self._untouched = self.draft()

        grid = QGridLayout()
        grid.setHorizontalSpacing(12)
        grid.setVerticalSpacing(1)
        grid.setContentsMargins(7, 0, 0, 0)
        grid.setColumnStretch(1, 1)
        captioned = {
            "When": self.time,
            "From": self.author,
            "Place": self.place,
            "Tags": self.tags,
            "Topic": self.topic,
        }
        labels = {caption: Label(caption, "small") for caption in captioned}
        for number, (caption, field) in enumerate(captioned.items()):
            labels[caption].setFixedHeight(28)
            grid.addWidget(labels[caption], number, 0, Qt.AlignmentFlag.AlignTop)
            grid.addWidget(field, number, 1)
        self._topic_row = (labels["Topic"], self.topic)
        rule = row(frame(look="rule"), margins=(7, 4, 7, 0))
        self.setLayout(column(self.title, grid, rule, self.text, gap=6, grow=self.text))

        for each in self._fields.values():
            each.textChanged.connect(self.edited)
            if isinstance(each, LineField):
                each.returnPressed.connect(self.save_requested)
        self.tags.committed.connect(self.save_requested)

    def show_topics(self, path: Sequence[Topic]) -> None:
        self.topic.setText(wording.topic_path(path))
        for widget in self._topic_row:
            widget.setVisible(bool(path))

    def draft(self) -> Draft:
        return {name: field.value() for name, field in self._fields.items()}

    def unsaved(self) -> Draft:
        return {
            name: value for name, value in self.draft().items() if value != self._untouched[name]
        }

    def mark_saved(self, draft: Draft) -> None:
        self._stored |= draft
        self._untouched |= draft
        if self.tags.value() == draft.get("tags"):
            self.tags.set_value(draft["tags"])
        self.edited.emit()

    def load(self, memory: Memory, *, keep_edits: bool = False) -> None:
        edits = self.unsaved() if keep_edits else {}
        with QSignalBlocker(self):
            for name, value in _shown(memory).items():
                field = self._fields[name]
                field.setReadOnly(memory.trashed and not edits)
                # Setting a field loses its cursor, scroll position and undo.
                if keep_edits and (name in edits or value == self._stored[name]):
                    continue
                field.set_value(value)
                self._stored[name], self._untouched[name] = value, field.value()
        self.edited.emit()


def arguments(draft: Draft, memory: Memory) -> dict[str, Any]:
    """A draft as `vault.memories.edit` takes it. Raises KeepsakeError if it cannot be saved."""
    values = dict(draft)
    if "text" in draft and not draft["text"].strip():
        raise KeepsakeError("A memory needs some text. Write some, or discard your changes.")
    for name in draft.keys() & {"title", "author", "place", "time"}:
        values[name] = draft[name].strip() or None
    if values.get("time"):
        try:
            time = datetime.fromisoformat(values["time"])
        except ValueError:
            raise KeepsakeError("Write the date as 2024-03-05 or 2024-03-05 14:30.") from None
        zone = time.tzinfo or (memory.time.tzinfo if memory.time else None)
        values["time"] = time.replace(tzinfo=zone)
    return values


def _shown(memory: Memory) -> Draft:
    return {
        "title": memory.title or "",
        "time": memory.time.isoformat(" ", "minutes")[:16] if memory.time else "",
        "author": memory.author or "",
        "place": memory.place or "",
        "tags": memory.tags,
        "text": memory.text,
    }
