import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.records import ASSISTANT, ME, Problem
from keepsake.sources import read
from keepsake.sources.chats import bookkeeping, chatgpt, claude, telegram
from keepsake.sources.file import in_memory

STARTED = datetime(2023, 9, 25, 15, 4, tzinfo=UTC)


def turn(role, *parts, **fields):
    return {"author": {"role": role}, "content": {"content_type": "text", "parts": parts}} | fields


def gpt(*turns, key="a", **fields):
    mapping = {"0": {"message": None, "parent": None}}
    for number, message in enumerate(turns, 1):
        mapping[str(number)] = {
            "message": {"id": f"m{number}"} | message,
            "parent": str(number - 1),
        }
    start = {"id": key, "title": "Ferries", "create_time": STARTED.timestamp()}
    return start | {"mapping": mapping, "current_node": str(len(turns))} | fields


def with_claude(*messages, **fields):
    numbered = [{"uuid": f"m{number}"} | message for number, message in enumerate(messages)]
    start = {"uuid": "a", "name": "Ferries", "created_at": "2023-09-25T15:04:00Z"}
    return start | {"chat_messages": numbered} | fields


@pytest.fixture(scope="session")
def read_export(read_file):
    return lambda *conversations: read_file("conversations.json", json.dumps(conversations))


def said(records):
    return [(record.author, record.text) for record in records]


def test_chatgpt_keeps_what_the_person_saw(read_export):
    spoken = {"content_type": "audio_transcription", "text": "and back?"}
    cited = 'At nine from \ue200entity\ue202["city","Oban",0]\ue201. \ue200cite\ue202turn0\ue201'
    records = read_export(
        gpt(
            turn("system", "You are ChatGPT"),
            turn(
                "user",
                {"asset_pointer": "x"},
                "when?",
                metadata={"attachments": [{"name": "a.pdf"}]},
            ),
            turn("assistant", "search()", recipient="browser"),
            turn("tool", "results"),
            turn("assistant", content={"content_type": "thoughts", "parts": ["hmm"]}),
            turn("user", "hidden", metadata={"is_visually_hidden_from_conversation": True}),
            turn("assistant", f"{cited}【3†source】"),
            turn("user", spoken),
        )
    )
    assert said(records) == [
        (ME, "when?\na.pdf"),
        (ASSISTANT, "At nine from Oban."),
        (ME, "and back?"),
    ]
    assert {(r.kind, r.title, r.time) for r in records} == {("message", "Ferries", STARTED)}


@pytest.mark.parametrize("current", ["3", None])
def test_chatgpt_leaves_out_abandoned_branches(read_export, current):
    turns = turn("user", "hi"), turn("assistant", "old"), turn("assistant", "new")
    conversation = gpt(*turns, current_node=current)
    conversation["mapping"]["3"]["parent"] = "1"
    assert [record.text for record in read_export(conversation)] == ["hi", "new"]


def test_a_loop_of_parents_ends(read_export):
    conversation = gpt(turn("user", "hi"))
    conversation["mapping"]["0"]["parent"] = "1"
    assert said(read_export(conversation)) == [(ME, "hi")]


def test_memories_and_instructions_are_one_note_each(read_export):
    context = {"content_type": "user_editable_context", "user_profile": "Note:\n```I teach.```"}
    saved = "1. [2023-01-02]. Has a dog.\n\n2. [2023-01-03]. Is vegan."
    turns = (
        turn("user", content=context),
        turn("assistant", "Has a dog.", recipient="bio"),
        turn(
            "assistant",
            content={"content_type": "model_editable_context", "model_set_context": saved},
        ),
    )
    notes = read_export(gpt(*turns), gpt(*turns, key="b"))
    assert said(notes) == [(ME, "I teach."), (ASSISTANT, "Has a dog."), (ASSISTANT, "Is vegan.")]
    assert {note.kind for note in notes} == {"note"}


def test_titles_neither_join_threads_nor_change_fingerprints(read_export):
    hello = turn("user", "hi")
    one, two, renamed = read_export(gpt(hello), gpt(hello, key="b"), gpt(hello, title=None))
    assert one.thread.startswith("Ferries")
    assert one.thread != two.thread
    assert one.fingerprint == renamed.fingerprint != two.fingerprint


def test_bad_messages_and_conversations_are_reported_and_the_rest_kept(read_export):
    broken = gpt(turn("user", "one", create_time="soon"), {"author": 3}, turn("user", "two"))
    items = read_export(broken, None, gpt(turn("user", "three"), key="b"))
    problems = [item for item in items if isinstance(item, Problem)]
    assert [item.text for item in items if item not in problems] == ["one", "two", "three"]
    assert [problem.where for problem in problems] == ["conversation 1"] * 2 + ["conversation 2"]


def test_a_split_export_and_its_bookkeeping(tmp_path):
    files = {
        "conversations-000.json": [gpt(turn("user", "one"))],
        "conversations-001.json": [gpt(turn("user", "two"), key="b")],
        "user.json": {"id": "user-1"},
        "message_feedback.json": [],
        "group_chats.json": {"chats": []},
        "chat.html": "<title>ChatGPT Data Export</title>",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(json.dumps(content))
    assert sorted(record.text for record in read(tmp_path)) == ["one", "two"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("user.json", {"name": "Ana"}),
        ("chat.html", "<p>ChatGPT</p>"),
        ("index.json", [{"mapping": {"a": "b"}}]),
        ("message_1.json", {"messages": [{"sender_name": "Ana", "text": "hi"}]}),
    ],
)
def test_other_programs_files_are_not_claimed(name, content):
    file = in_memory(name, json.dumps(content).encode())
    assert not any(reader.recognises(file) for reader in (bookkeeping, chatgpt, claude, telegram))


def test_claude_prefers_blocks_and_keeps_uploads_apart(read_export):
    upload = {"file_name": "times.pdf", "extracted_content": "Oban 09:00"}
    thinking = {"type": "thinking", "thinking": "hmm"}
    question, document, answer = read_export(
        with_claude(
            {"sender": "human", "text": "when?", "attachments": [upload]},
            {"sender": "assistant", "text": "hmm", "content": [thinking]},
            {
                "sender": "assistant",
                "text": "hmm",
                "content": [thinking, {"type": "text", "text": "Nine"}],
            },
        )
    )
    assert said([question, answer]) == [(ME, "when?\ntimes.pdf"), (ASSISTANT, "Nine")]
    assert (document.kind, document.title, document.author) == ("document", "times.pdf", None)
    assert (document.text, document.time) == ("Oban 09:00", STARTED)


def test_one_claude_conversation_with_branches(read_file):
    conversation = with_claude(
        {"sender": "human", "text": "hi"},
        {"sender": "assistant", "text": "old", "parent_message_uuid": "m0"},
        {"sender": "assistant", "text": "new", "parent_message_uuid": "m0"},
        current_leaf_message_uuid="m2",
    )
    assert [r.text for r in read_file("saved.json", json.dumps(conversation))] == ["hi", "new"]


def test_claudes_projects_and_memories(tmp_path):
    project = {"name": "Novel", "is_starter_project": False, "prompt_template": "Be blunt."}
    files = {
        "memories.json": [{"conversations_memory": "Lives in Oban.", "project_memories": {}}],
        "projects.json": [project | {"docs": [{"filename": "one.md", "content": "It rained."}]}],
        "users.json": [{"uuid": "u", "email_address": "jo@example.com"}],
    }
    for name, content in files.items():
        (tmp_path / name).write_text(json.dumps(content))
    expected = {(ASSISTANT, "Lives in Oban."), (ME, "Be blunt."), (None, "It rained.")}
    assert set(said(read(tmp_path))) == expected


@given(st.lists(st.text(st.characters(codec="utf-8", min_codepoint=33)), min_size=1, max_size=4))
def test_the_persons_words_are_verbatim(read_export, texts):
    texts = [f"a{text}" for text in texts]
    assert [r.text for r in read_export(gpt(*(turn("user", text) for text in texts)))] == texts
    messages = ({"sender": "human", "text": text} for text in texts)
    assert [r.text for r in read_export(with_claude(*messages))] == texts


def test_a_message_in_an_unknown_role_is_kept_without_an_author(read_export):
    records = read_export(gpt(turn("User", "hi"), turn("guest", "hello")))
    assert said(records) == [(ME, "hi"), (None, "hello")]


@pytest.mark.parametrize(("content", "cause"), [("[]", "no messages"), ("oops", "not valid JSON")])
def test_an_export_with_nothing_to_recognise_is_explained(read_file, content, cause):
    [problem] = read_file("conversations.json", content)
    assert cause in problem.cause
