"""The editable fields of one memory, and which of them the person has changed."""

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from keepsake import moments
from keepsake.errors import KeepsakeError
from keepsake.records import MEDIA, PICTURES, RECORDINGS, Memory, Topic
from keepsake.ui import wording
from keepsake.ui.memories.fields import ChipsField, LineField
from keepsake.ui.memories.text_field import TextField
from keepsake.ui.widgets.controls import Button
from keepsake.ui.widgets.layouts import STRETCH, column, frame, row
from keepsake.ui.widgets.text import ElidedLabel, Label

# What each field shows, by the name that `vault.memories.edit` has for it.
Draft = dict[str, Any]

FIELDS = (
    "title",
    "time",
    "author",
    "place",
    "tags",
    "text",
    "summary",
    "ocr",
    "entities",
    "description",
)


class Section(QWidget):
    """A field under its name."""

    def __init__(self, title: str, field: QWidget) -> None:
        super().__init__()
        self.title = Label(title, "section")
        self.title.setContentsMargins(7, 2, 0, 0)
        self.setLayout(column(self.title, field, gap=0))
        self.setFocusProxy(field)


class MemoryForm(QWidget):
    edited = Signal()
    save_requested = Signal()
    moment_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("memoryForm")
        self._memory: Memory | None = None
        # None until the person has opened or closed them.
        self._wants_details: bool | None = None
        self.title = LineField("Title", "Add a title", look="title", name="title")
        self.time = LineField("When", "Add a date, as 2024-03-05 14:30", look="inline", name="time")
        self.author = LineField("From", "Add a person", look="inline", name="author")
        self.place = LineField("Place", "Add a place", look="inline", name="place")
        self.tags = ChipsField("tag")
        self.topic = ElidedLabel(look="fact")
        self.text = TextField("Text", "text")
        self.summary = TextField("Summary", "summary")
        self.ocr = TextField("Text in the picture", "ocr", "Add what is written in it")
        self.entities = ChipsField("name")
        self.description = TextField("Description", "description", "Describe it in a paragraph")
        self.details = Button("Details", self._toggle_details, look="quiet", name="details")
        self._fields: dict[str, LineField | TextField | ChipsField] = {
            name: getattr(self, name) for name in FIELDS
        }
        # The values the fields were given, and how they read back: Qt changes line ends.
        self._stored = self.draft()
        self._untouched = self.draft()

        self._lay_out()
        for each in self._fields.values():
            each.textChanged.connect(self.edited)
            if isinstance(each, LineField):
                each.returnPressed.connect(self.save_requested)
            elif isinstance(each, ChipsField):
                each.committed.connect(self.save_requested)
            else:
                each.moment_clicked.connect(self.moment_clicked)

    def show_topics(self, path: Sequence[Topic]) -> None:
        self.topic.setText(wording.topic_path(path))
        for widget in self._topic_row:
            widget.setVisible(bool(path))

    def set_room(self, height: int) -> None:
        """How tall a text may grow before it scrolls."""
        for field in (self.text, self.ocr):
            field.set_tallest(height)

    def highlight(self, memory: Memory, start: int, end: int) -> TextField | None:
        """Mark `memory.body[start:end]`, and return the field that it begins in."""
        caption = memory.summary if memory.kind in PICTURES else None
        marked, offset = [], 0
        for field, text in (
            (self.text, memory.text),
            (self.summary, caption),
            (self.ocr, memory.ocr),
        ):
            if text:
                offset = memory.body.index(text, offset)
                if start < offset + len(text) and end > offset:
                    field.highlight(text, max(start - offset, 0), end - offset)
                    marked.append(field)
                offset += len(text)
        return next(iter(marked), None)

    def draft(self) -> Draft:
        return {name: field.value() for name, field in self._fields.items()}

    def unsaved(self) -> Draft:
        return {
            name: value for name, value in self.draft().items() if value != self._untouched[name]
        }

    def mark_saved(self, draft: Draft) -> None:
        self._stored |= draft
        self._untouched |= draft
        for name, field in self._fields.items():
            if isinstance(field, ChipsField) and field.value() == draft.get(name):
                field.set_value(draft[name])
        self.edited.emit()

    def load(self, memory: Memory, *, keep_edits: bool = False) -> None:
        edits = self.unsaved() if keep_edits else {}
        with QSignalBlocker(self):
            if "text" in edits:
                self._take_transcript(memory.text)
            for name, value in _shown(memory).items():
                field = self._fields[name]
                field.setReadOnly(memory.trashed and not edits)
                # Setting a field loses its cursor, scroll position and undo.
                if keep_edits and (name in edits or value == self._stored[name]):
                    continue
                field.set_value(value)
                self._stored[name], self._untouched[name] = value, field.value()
        self._memory = memory
        self._suit(memory)
        self.edited.emit()

    def _take_transcript(self, text: str) -> None:
        """One that comes while the person types joins their draft, or saving would drop it."""
        mark = moments.MARK.search(text)
        if mark and not moments.MARK.search(self._stored["text"]):
            self.text.add(f"\n\n{text[mark.start() :]}")
            self._stored["text"] = self._untouched["text"] = text

    def _lay_out(self) -> None:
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
        self._summary = Section("Summary", self.summary)
        self._ocr = Section("Text in the picture", self.ocr)
        self._entities = Section("Names", frame(row(self.entities, margins=(4, 6, 0, 6))))
        self._entities.setFocusProxy(self.entities.entry)
        self._description = Section("Description", self.description)
        self._body = column(gap=4)
        rule = row(frame(look="rule"), margins=(7, 4, 7, 0))
        self._toggle = frame(row(self.details, STRETCH))
        self._toggle.setFocusProxy(self.details)
        self._facts = frame(column(grid, rule, gap=6, margins=(0, 0, 0, 2)))
        self.setLayout(column(self.title, self._body, gap=6))
        self._order: list[QWidget] = []

    def _toggle_details(self) -> None:
        self._wants_details = self._description.isHidden()
        if self._memory:
            self._suit(self._memory)

    def _suit(self, memory: Memory) -> None:
        """What the memory says comes first, and what is worked out from that is under Details."""
        is_picture = memory.kind in PICTURES
        noun = "Caption" if is_picture else "Summary"
        self._summary.title.setText(noun)
        # Right under a photo, it needs no name.
        self._summary.title.setVisible(memory.kind != "photo")
        self.summary.setAccessibleName(noun)
        self.summary.setPlaceholderText(f"Add a {noun.lower()}")
        self.text.setPlaceholderText(
            "Add a note of your own" if memory.kind in MEDIA else "Write something to remember"
        )
        for field in (self.text, self.summary):
            field.set_timed(memory.kind in RECORDINGS)

        said: list[QWidget] = [self._facts, self.text]
        details: list[QWidget] = [self._entities, self._description]
        if is_picture:
            said.insert(0 if memory.kind == "photo" else len(said), self._summary)
        else:
            details.insert(0, self._summary)
        if memory.ocr:
            said.append(self._ocr)
        elif is_picture or self.ocr.value():
            details.insert(0, self._ocr)
        if (order := [*said, self._toggle, *details]) != self._order:
            self._arrange(order)

        is_stored = bool(memory.id)
        by_default = memory.kind != "message"
        is_open = is_stored and (by_default if self._wants_details is None else self._wants_details)
        self.details.relabel("Details", "expand" if is_open else "collapsed")
        self._toggle.setVisible(is_stored)
        for section in (self.text, self._summary, self._ocr, self._entities, self._description):
            section.setVisible(section in said or (is_open and section in details))

    def _arrange(self, order: list[QWidget]) -> None:
        self._order = order
        for widget in (self._ocr, *order):
            self._body.removeWidget(widget)
            self._body.addWidget(widget)
        facts = [self.time, self.author, self.place, self.tags.entry]
        at = order.index(self._facts)
        for earlier, later in pairwise([self.title, *order[:at], *facts, *order[at + 1 :]]):
            QWidget.setTabOrder(earlier, later)


def arguments(draft: Draft, memory: Memory) -> dict[str, Any]:
    """A draft as `vault.memories.edit` takes it. Raises KeepsakeError if it cannot be saved."""
    values = dict(draft)
    is_pictured = memory.kind in MEDIA or memory.ocr
    if "text" in draft and not draft["text"].strip() and not is_pictured:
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
        "summary": memory.summary or "",
        "ocr": memory.ocr or "",
        "entities": memory.entities,
        "description": memory.description or "",
    }
