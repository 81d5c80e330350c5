"""Asks what an audit is to cover, and in which format."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtWidgets import QButtonGroup, QWidget

from keepsake.records import EVERYTHING, Facets, Filter, Topic
from keepsake.ui import wording
from keepsake.ui.memories.filters import FacetChip, FilterBar
from keepsake.ui.widgets.controls import Button, Field
from keepsake.ui.widgets.dialogs import Dialog
from keepsake.ui.widgets.layouts import STRETCH, row
from keepsake.ui.widgets.text import Label
from keepsake.vault import Vault

FORMATS = ("html", "pdf", "json", "csv")
ADVICE = (
    "It shows the memories and facts held, where each came from, every change and the answers "
    "that used them. It covers everything unless you narrow it here."
)
CAUTION = "The file is not encrypted. Only a JSON audit can be verified later."


@dataclass(frozen=True, slots=True)
class Scope:
    about: str = ""
    where: Filter = EVERYTHING
    # From its domain down.
    topic: tuple[Topic, ...] = ()


@dataclass(frozen=True, slots=True)
class Choices:
    facets: Facets
    # Domains and categories. Traces are too many for a menu, and are chosen in Topics.
    topics: list[tuple[Topic, ...]]


def choices_in(vault: Vault) -> Choices:
    topics: list[tuple[Topic, ...]] = []
    for domain in vault.topics.children():
        topics += [(domain,), *((domain, each) for each in vault.topics.children(domain.id))]
    return Choices(vault.memories.facets(), topics)


def ask_for_scope(
    parent: QWidget, scope: Scope, then: Callable[[str, Filter, str], object], choices: Choices
) -> None:
    """`then` is given the words, the filter and the format."""

    def choose_topic(name: str | None) -> None:
        filters.set_filter(replace(filters.filter, topic=topics[name].id if name else None))

    def show_topic() -> None:
        chosen = (each for each in topics.values() if each.id == filters.filter.topic)
        topic.show_choice(next(map(wording.topic, chosen), None))

    def accept() -> None:
        then(words.text().strip(), filters.filter, FORMATS[formats.checkedId()])

    words = Field("About these words", "About some words, such as a name", name="auditWords")
    words.setText(scope.about)
    topics = {wording.topic_path(path): path[-1] for path in [*choices.topics, scope.topic] if path}
    topic = FacetChip("Topic", choose_topic, str)
    topic.counts = {name: each.memories for name, each in topics.items()}
    filters = FilterBar()
    filters.set_facets(choices.facets)
    filters.set_widgets([topic, *filters.widgets])
    filters.changed.connect(show_topic)
    filters.set_filter(replace(scope.where, topic=scope.topic[-1].id if scope.topic else None))
    # An audit covers the trash anyway.
    filters.trash.setVisible(scope.where.trashed)
    formats = QButtonGroup(filters)
    for number, name in enumerate(FORMATS):
        option = Button(name.upper(), look="option", name=name)
        option.setCheckable(True)
        option.setChecked(number == 0)
        formats.addButton(option, number)
    Dialog(
        parent,
        "Export an audit",
        ADVICE,
        words,
        filters,
        row(Label("Format"), STRETCH, *formats.buttons(), gap=6),
        Label(CAUTION, "small", wrap=True),
        verb="Export…",
        then=accept,
    ).open()
