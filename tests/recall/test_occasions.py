from datetime import date

import pytest

from keepsake import Filter, KeepsakeError
from keepsake.recall import clues
from tests.media import CASCAIS, LEEDS, LISBON, photo


def shot(name, time, place, position, caption):
    latitude, longitude = position
    fields = {"id": name, "kind": "photo", "time": time, "place": place, "summary": caption}
    return fields | {"text": "", "latitude": latitude, "longitude": longitude}


def mail(name, time, text):
    return {"id": name, "kind": "email", "author": "Stays", "time": time, "text": text}


@pytest.fixture
def ids(vault, jsonl):
    home = "Leeds, United Kingdom"
    vault.import_paths(
        jsonl(
            shot("tram", "2024-05-03T10:00", "Lisbon, Portugal", LISBON, "A yellow tram."),
            shot("tiles", "2024-05-04T10:00", "Lisbon, Portugal", LISBON, "Blue tiles."),
            shot("light", "2024-05-06T10:00", "Cascais, Portugal", CASCAIS, "A lighthouse."),
            shot("again", "2025-09-02T10:00", "Lisbon, Portugal", LISBON, "A bridge."),
            *(
                shot(f"home {day}", f"2024-{day}T09:00", home, LEEDS, f"A cat, number {n}.")
                for n, day in enumerate(["04-10", "04-20", "05-01", "05-02", "05-07", "05-20"])
            ),
            mail("booking", "2024-03-01", "Hotel Aurora, Lisbon: check in on 3 May 2024."),
            mail("later", "2025-07-01", "Your stay at Hotel Tejo, Lisbon, from 1 September 2025."),
            mail("dentist", "2024-03-02", "Your dentist moved the hotel talk to 4 May 2024."),
        )
    )
    return {memory.source_id: memory.id for memory in vault.memories.all()}


def names(vault, occasion):
    return [memory.source_id for memory in vault.memories.get_many(occasion.memories)]


def test_a_trip_holds_its_photos_and_its_booking(vault, ids):
    trip = vault.memories.occasion(ids["light"])
    assert (trip.place, trip.first, trip.last) == (
        "Lisbon, Portugal",
        date(2024, 5, 3),
        date(2024, 5, 6),
    )
    assert names(vault, trip) == ["booking", "tram", "tiles", "light"]


def test_at_home_each_day_stands_alone(vault, ids):
    assert names(vault, vault.memories.occasion(ids["home 05-02"])) == ["home 05-02"]


def test_it_follows_edits_and_the_trash(vault, ids):
    vault.memories.trash(ids["booking"])
    vault.memories.edit(ids["tram"], place="Oslo, Norway")
    assert names(vault, vault.memories.occasion(ids["light"])) == ["tiles", "light"]
    assert vault.memories.occasion(ids["dentist"]) is None


@pytest.mark.parametrize("depth", [{"words": True}, {}, {"deep": True}])
@pytest.mark.parametrize(
    ("question", "found"),
    [
        ("Which hotel did we stay at on the trip with the lighthouse photo?", {"booking", "light"}),
        ("What hotel was I in when I photographed the bridge?", {"later", "again"}),
    ],
)
def test_a_photo_leads_to_its_trips_booking(vault, ids, depth, question, found):
    assert {hit.memory.source_id for hit in vault.search(question, 2, **depth)} == found


def test_the_answer_cites_both(vault, ids):
    vault.models.language_model.enqueue("Hotel Aurora.")
    answer = vault.ask("Which hotel did we stay at on the trip with the lighthouse photo?")
    assert [hit.memory.source_id for hit in answer.citations] == ["booking", "light"]


def test_a_clue_that_nothing_shows_names_no_occasion(vault, ids):
    hits = vault.search("Which hotel was it on the trip with the volcano photo?")
    assert not any(hit.is_clue for hit in hits)


@pytest.mark.parametrize(
    ("question", "thing", "one_day"),
    [
        ("What did we eat the day we saw the puffins?", "we  the puffins", True),
        ("Who came on the holiday where it snowed?", "it snowed", False),
        ("Where is the spare key?", None, None),
    ],
)
def test_clues(question, thing, one_day):
    clue = clues.find(question)
    assert (clue and clue.thing, clue and clue.one_day) == (thing, one_day)


@pytest.mark.parametrize(
    ("message", "shown", "reply"),
    [
        (
            "Show me photos from Lisbon",
            {"tram", "tiles", "again"},
            "Here are 3 photos for “Lisbon”.",
        ),
        ("pictures of the tram?", {"tram"}, "Here is the one photo for “tram”."),
        ("Find my Lisbon photos from May 2024", {"tram", "tiles"}, None),
        ("show me photos from September 2025", {"again"}, None),
        ("Show me photos from the trip with the lighthouse", {"tram", "tiles", "light"}, None),
        ("Do I have any videos of Lisbon?", set(), "I can't find any videos for “Lisbon”."),
    ],
)
def test_pictures_are_shown_without_the_chat_model(vault, ids, message, shown, reply):
    answer = vault.ask(message)
    assert {hit.memory.source_id for hit in answer.citations} == shown
    assert (answer.text, answer.abstained) == (reply or answer.text, not shown)
    assert vault.models.language_model.prompts == []


def test_a_question_about_an_attached_picture_is_answered_from_it(vault, ids, tmp_path):
    vault.models.scanner().enqueue("TOTAL 48.20")
    vault.models.language_model.enqueue("It came to 48.20.")
    chat = vault.chats.start().id
    answer = vault.chats.send(chat, "How much was it?", attachments=photo(tmp_path / "a.jpg"))
    assert [hit.memory.ocr for hit in answer.citations] == ["TOTAL 48.20"]


def test_what_is_said_of_an_attached_photo_becomes_its_text(vault, tmp_path):
    chat, path = vault.chats.start().id, photo(tmp_path / "a.jpg")
    assert vault.chats.send(chat, "", attachments=[path]).text == "Got it, I'll remember that."
    vault.chats.send(chat, "This is my new bicycle.", attachments=[path])
    (memory,) = vault.memories.all(Filter(("photo",)))
    assert memory.text == "This is my new bicycle."
    assert vault.ask("Show me photos of my bicycle").citations[0].memory == memory


def test_an_unreadable_attachment_says_why_and_stores_nothing(vault, tmp_path):
    (tmp_path / "a.xyz").write_bytes(b"\x01\x02")
    with pytest.raises(KeepsakeError, match="cannot read this kind"):
        vault.chats.send(vault.chats.start().id, "What is it?", attachments=tmp_path / "a.xyz")
    assert vault.memories.count() == 0
