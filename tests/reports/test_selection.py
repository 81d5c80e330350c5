import json
from datetime import date

import pytest

from keepsake import Filter
from keepsake.errors import KeepsakeError
from tests.reports.reading import FORMATS
from tests.topical import notes

TELLING = {"Leeds", "Porto", "boxes", "Ito", "Vance", "Oslo", "zebra", "walrus", "trombone"}


def texts(held):
    return [memory["text"] for memory in held["memories"]]


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"about": "Leeds"}, {"Leeds"}),
        ({"about": "Ito"}, {"Ito"}),
        ({"about": "Vance"}, {"Vance"}),
        ({"about": "my dentist"}, {"Ito", "Vance"}),
        ({"about": "safes"}, {"zebra", "walrus"}),
        ({"about": "trombone"}, {"trombone"}),
        ({"about": "Ana"}, {"Oslo"}),
        ({"about": "unicorn"}, set()),
        ({"where": Filter(person="ana")}, {"Oslo"}),
        ({"where": Filter(until=date(2021, 12, 31))}, {"Leeds"}),
        ({"about": "home", "where": Filter(since=date(2025, 1, 1))}, {"Oslo"}),
    ],
)
def test_an_audit_of_one_thing_holds_nothing_else(life, read, form, options, expected):
    text = read(form, **options)
    assert {word for word in TELLING if word in text} == expected


def test_a_reply_that_names_a_rival_value_is_left_out(life, read):
    assert "Vance" in life.chats.send(life.chats.start().id, "Who is my dentist?").text
    with life._database.write() as sql:
        sql.execute("UPDATE memories SET tags = '[\"teeth\"]' WHERE text NOT LIKE '%Vance%'")
    text = read("json", where=Filter(tag="teeth"))
    assert "Who is my dentist?" in text
    assert "Vance" not in text
    assert "Another memory says Dr Vance" in read("json", about="dentist")


def test_a_reply_is_left_out_once_its_conversation_has_strayed(vault, audit):
    vault.remember("The kayak is red in colour.")
    for opening in ([], ["Hello there"]):
        chat = vault.chats.start().id
        for message in [*opening, "What colour is the kayak?"]:
            vault.models.language_model.enqueue("The kayak is red.")
            vault.chats.send(chat, message)
    replies = [answer["reply"] for answer in audit(about="kayak")["answers"]]
    assert replies == ["The kayak is red.", None]


def test_a_summary_of_other_memories_is_left_out(vault, jsonl, read):
    said = [
        f"The kayak needs patch number {n} before the long summer trip down the river, you know."
        for n in range(8)
    ]
    chat = {"kind": "message", "thread": "Ana", "author": "Ana"}
    lines = enumerate([*said, "The divorce is final."])
    vault.import_paths(
        jsonl(*(chat | {"time": f"2024-01-01T10:0{n}", "text": text} for n, text in lines))
    )
    vault.models.language_model.enqueue("The kayak needs a patch and the divorce is final.")
    vault.upkeep.run()
    assert "a patch and the divorce" in read("json")
    assert "divorce" not in read("json", about="kayak")


def test_a_topic_is_named_and_holds_its_own_memories(vault, jsonl, audit):
    vault.import_paths(jsonl(*notes(80)))
    topic = vault.topics.path(vault.memories.ids()[0])[-1]
    held = audit(where=Filter(topic=topic.id))
    assert 0 < len(held["memories"]) == topic.memories < 80
    assert {m["id"] for m in held["memories"]} == set(vault.memories.ids(Filter(topic=topic.id)))
    assert topic.name in held["audit"]["selection"][0]


@pytest.mark.parametrize(
    ("about", "expected"),
    [
        ("Will Smith", ["Will Smith rang."]),
        ("My trip to Japan", ["Japan trips are dear."]),
        ("東京", ["来年は東京都に行く"]),
        ('Jo" OR "Japan', []),
    ],
)
def test_a_subject_is_taken_as_words(vault, jsonl, audit, about, expected):
    said = ("Will Smith rang.", "Jo Smith rang.", "Japan trips are dear.", "来年は東京都に行く")
    vault.import_paths(jsonl(*said))
    assert texts(audit(about=about)) == expected


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"about": ""}, "subject is empty"),
        ({"about": " \0"}, "subject is empty"),
        ({"about": "?!"}, "no word"),
        ({"where": Filter(person="")}, "person is empty"),
        ({"where": Filter(tag=" ")}, "tag is empty"),
        ({"where": Filter(topic=99)}, "no topic"),
        ({"where": Filter(since=date(2025, 1, 1), until=date(2024, 1, 1))}, "ends before"),
    ],
)
def test_a_limit_that_means_nothing_is_refused(export, options, cause):
    with pytest.raises(KeepsakeError, match=cause):
        export("json", **options)


def test_without_an_embedder_it_goes_by_words_and_says_so(life, audit, monkeypatch):
    monkeypatch.setattr(life.models, "ready", lambda role: False)
    monkeypatch.setattr(life.models, "embedder", lambda job: pytest.fail("A download began."))
    held = audit(about="Leeds", related=True)
    assert texts(held) == ["I live in Leeds."]
    assert "were not looked for" in " ".join(held["audit"]["selection"])


@pytest.mark.real_model
def test_a_subject_takes_in_what_is_related_in_meaning(real_vault, jsonl, tmp_path):
    related = [
        "The doctor raised my blood pressure medicine.",
        "Allergic to penicillin, rash all over.",
        "The dentist filled two molars.",
    ]
    others = [
        "ok",
        "The mortgage rate rises in May.",
        "Flight to Rome at six.",
        "Bake for an hour.",
    ]
    real_vault.import_paths(jsonl(*related, *others))
    file = tmp_path / "health.json"
    real_vault.audit.export(file, about="health", related=True)
    assert texts(json.loads(file.read_bytes())) == related
    assert real_vault.audit.export(file, about="health").memories == 0
