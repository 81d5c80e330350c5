from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from keepsake import Filter
from keepsake.errors import VaultError
from keepsake.records import Topic
from tests.topical import notes
from tests.ui.driver import HOSTILE

HOME = Topic(1, "Home", "domain", 9, has_children=True)
WORK = Topic(2, "Work", "domain", 5, has_children=True)
PAY = Topic(3, "Pay", "category", 3, has_children=False)
TRIPS = Topic(4, "Trips", "category", 2, has_children=False)


@pytest.fixture
def life(vault, jsonl):
    vault.import_paths([jsonl(*dict.fromkeys(notes(150)))])
    return vault


@pytest.fixture
def page(ui):
    ui.click("topics")
    return ui.shell.topics


@pytest.fixture
def sort_into(ui, life, monkeypatch):
    """Replaces the vault's topics, as sorting again would: each parent's id, and its children."""

    def sort(children):
        monkeypatch.setattr(life.topics, "children", lambda parent=None: children.get(parent, []))
        ui.shell.workspace.changed.emit()
        ui.settle()

    return sort


@pytest.fixture
def on_trips(ui, page, sort_into):
    sort_into({None: [HOME, WORK], WORK.id: [PAY, TRIPS]})
    for key in ("Down", "Right", "Down", "Down"):
        ui.press(getattr(Qt.Key, f"Key_{key}"))
    assert page.tree.path == (WORK, TRIPS)


def test_shows_the_domains_with_counts_and_the_memories_of_the_selected_one(ui, page, life):
    domains = life.topics.children()
    shown = [(item.text(0), item.text(1)) for item in page.tree.domains]
    assert shown == [(topic.name, str(topic.memories)) for topic in domains]
    for topic in domains[:2]:
        assert page.heading.text() == topic.name
        assert page.list.rows.ids == life.memories.ids(Filter(topic=topic.id))
        ui.press(Qt.Key.Key_Down)


def test_a_topic_is_read_only_when_it_is_opened(ui, page, life, monkeypatch):
    asked, children = [], life.topics.children
    monkeypatch.setattr(life.topics, "children", lambda at: asked.append(at) or children(at))
    item = next(each for each in page.tree.domains if each.topic.has_children)
    topic = item.topic
    assert item.childCount() == 0
    item.setExpanded(True)
    ui.settle()
    assert set(asked) == {None, topic.id}
    (opened,) = (each for each in page.tree.domains if each.isExpanded())
    assert [each.topic for each in opened.items] == children(topic.id)


def test_a_click_opens_the_memory_with_its_topic_path(ui, page, life):
    wanted = page.list.rows.ids[1]
    ui.open_row(1, page.list)
    detail = ui.shell.memories.detail
    assert (ui.shell.place, detail.memory_id) == ("memories", wanted)
    names = [topic.name for topic in life.topics.path(wanted)]
    assert detail.form.topic.text().split(" \u203a ") == names
    ui.click("newNote")
    assert not detail.form.topic.isVisible()


def test_arrows_move_through_the_memories_and_enter_opens_one(ui, page):
    page.list.setFocus()
    ui.press(Qt.Key.Key_Down)
    assert ui.shell.place == "topics"
    wanted = page.list.rows.ids[page.list.currentIndex().row()]
    ui.press(Qt.Key.Key_Return)
    assert ui.shell.memories.detail.memory_id == wanted


def test_counts_follow_the_trash(ui, page, life):
    (topic,), gone = page.tree.path, page.list.rows.ids[0]
    life.memories.trash([gone])
    ui.until(lambda: gone not in page.list.rows.ids)
    assert page.tree.currentItem().text(1) == str(topic.memories - 1)


def test_keeps_its_place_when_topics_are_renamed_and_reordered(page, sort_into, on_trips):
    job, travel = replace(WORK, name="Job", memories=20), replace(TRIPS, name="Travel")
    sort_into({None: [job, HOME], job.id: [travel, PAY]})
    assert (page.tree.opened(), page.tree.path) == ([job], (job, travel))


def test_keeps_its_place_when_the_same_topics_get_new_ids(page, sort_into, on_trips):
    work, trips = replace(WORK, id=12), replace(TRIPS, id=14)
    sort_into({None: [HOME, work], work.id: [PAY, trips]})
    assert page.tree.path == (work, trips)


def test_a_topic_that_vanishes_gives_way_to_the_one_above(page, sort_into, on_trips):
    sort_into({None: [HOME, WORK], WORK.id: [PAY, replace(TRIPS, id=5, name="Flights")]})
    assert (page.tree.opened(), page.tree.path) == ([WORK], (WORK,))
    sort_into({None: [HOME]})
    assert page.heading.text() == "Home"
    sort_into({})
    assert (page.tree.isVisible(), page.empty.isVisible()) == (False, True)


def test_a_name_stays_plain_text(page, sort_into):
    sort_into({None: [replace(HOME, name=HOSTILE)]})
    (item,) = page.tree.domains
    assert item.text(0) == page.heading.text() == HOSTILE
    assert "<img" not in item.toolTip(0) + page.heading.toolTip()


def test_an_empty_vault_says_what_to_do_and_fills_by_itself(launch, vault):
    ui = launch(vault)
    ui.click("topics")
    page = ui.shell.topics
    assert page.empty.button.text() == "Import files"
    vault.remember("The tulips are in the greenhouse.")
    ui.until(lambda: page.tree.isVisible() and page.list.rows.ids)


def test_unindexed_memories_are_pointed_to(ui, page, life, sort_into, monkeypatch):
    monkeypatch.setattr(life, "unindexed", lambda: 3)
    sort_into({})
    assert page.empty.title.text() == "Topics are on their way"
    ui.click(page.empty.button)
    assert ui.shell.place == "memories"


def test_a_failed_read_can_be_tried_again(ui, page, life, monkeypatch):
    def busy(_):
        raise VaultError("The vault is busy.")

    with monkeypatch.context() as patch:
        patch.setattr(life.topics, "children", busy)
        page.refresh()
        ui.settle()
    assert page.empty.label.text() == "The vault is busy."
    ui.click(page.empty.button)
    assert page.tree.isVisible()
