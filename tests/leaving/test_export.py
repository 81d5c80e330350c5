import json
import tempfile
from dataclasses import replace
from datetime import timedelta, timezone
from email.message import EmailMessage
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from keepsake import Cancelled, Filter, Job, KeepsakeError
from keepsake.ingest import importer, writing
from keepsake.ingest.analysis import analyse
from keepsake.records import KINDS, TIERS, Media, Record
from keepsake.reports import export_markdown, visible
from keepsake.sources import jsonl as reader
from keepsake.store import files, memories
from tests import explained
from tests.disk import contents, holding
from tests.fixtures import life
from tests.fixtures.life import CANARY, INSTRUCTION

HOSTILE = [
    "![x](http://example.com/x.png) <img src=x onerror=alert(1)> [a](file:///etc/passwd)",
    "```\n# Not a heading\n````\n<script>",
    "../../up",
    "\x1b]0;title\x07 www.example.com ana@example.com",
    "Title\n===\n\n    code\n\n1. one\n\n---",
    "CON",
    "con",
]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "export.jsonl"


def lines_of(file):
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


def facts_of(vault):
    facts = (fact for fact in vault.facts.all() if fact.attribute != "instruction")
    return [replace(fact, id=0) for fact in facts]


def chats_of(vault):
    return [
        (chat, replace(turn, answer=turn.answer.text), [h.passage for h in turn.answer.citations])
        for chat in vault.chats.all()
        for turn in vault.chats.turns(chat.id)
    ]


def test_an_export_moves_into_an_empty_vault_whole(lived, file, other):
    was = life.everything(lived)
    assert lived.exports.write(file).memories == len(lines_of(file)) == len(was)
    shown = {memory.id: memory.as_json() for memory in was}
    assert all(line.items() >= shown[line["id"]].items() for line in lines_of(file))
    report = (new := other("new")).import_paths(file, defer="speech")
    assert (report.added, report.errors, report.skipped) == (len(was), (), ())

    assert life.everything(new) == [
        replace(memory, source=str(file)) if memory.text == INSTRUCTION else memory
        for memory in was
    ]
    for part in ("thumbnails", "waiting", "me"):
        assert life.content(new)[part] == life.content(lived)[part] != []
    assert chats_of(new) == chats_of(lived)
    assert facts_of(new) == facts_of(lived)
    assert {fact.verdict for fact in facts_of(new)} == {None, "confirmed", "rejected"}
    voice = next(new.memories.all(Filter(kinds=("audio",))))
    with new.media.open(voice.id) as ours, lived.media.open(voice.id) as theirs:
        assert ours.read() == theirs.read() != b""
    assert new.media.picture(next(new.memories.all(Filter(kinds=("photo",)))).id)
    assert "ferry" in new.search("When does the ferry leave?")[0].memory.text
    new.models.language_model.knows = lived.models.language_model.knows
    new.upkeep.run()
    assert facts_of(new) == facts_of(lived)


def test_a_reply_keeps_its_mark_its_model_and_its_reason(vault, file, other, monkeypatch, jsonl):
    def replies(vault):
        answers = (turn.answer for turn in vault.chats.turns(chat.id))
        return [(one.text, one.general, one.why.model, one.why.reason) for one in answers]

    explained.script(monkeypatch, explained.general(model="<Tiny>"), explained.declined())
    chat = vault.chats.start()
    for question in ("What is the capital of France?", "Where is my bike?"):
        vault.chats.send(chat.id, question)
    vault.exports.write(file)
    (new := other("new")).import_paths(file)
    assert replies(new) == [
        ("Paris.", True, "<Tiny>", "It is not about you."),
        ("I do not know.", False, None, "No memory holds it."),
    ]

    new.exports.write(markdown := file.with_suffix(".md"))
    text = markdown.read_text(encoding="utf-8")
    assert text.count("General knowledge") == text.count("written by") == 1
    assert (
        "Paris.\n\n- Reply: General knowledge, not from your memories\n"
        "- Reply written by: \\<Tiny\\>\n- Why this reply: It is not about you.\n"
    ) in text

    older = lines_of(file)
    for turn in (turn for line in older for turn in line["turns"]):
        del turn["general"], turn["model"], turn["reason"]
    (old := other("old")).import_paths(jsonl(*older))
    assert replies(old) == [("Paris.", False, None, ""), ("I do not know.", False, None, "")]


def test_neither_the_export_nor_the_originals_add_anything_again(lived, file, other, tmp_path):
    lived.erasures.erase(lived.erasures.preview(source=tmp_path / "originals/life.jsonl"))
    (tmp_path / "originals/life.jsonl").unlink()
    count = lived.exports.write(file).memories
    before = life.everything(lived)
    assert lived.import_paths(file, defer="speech").unchanged == count
    assert life.everything(lived) == before
    (new := other("new")).import_paths(file, defer="speech")
    assert new.import_paths([tmp_path / "originals", file], defer="speech").added == 0


def test_an_erased_memory_comes_back_only_on_request(vault, file):
    short = vault.remember(CANARY)
    vault.remember("Stays.")
    vault.exports.write(file)
    vault.erasures.erase(vault.erasures.preview(short.id))
    report = vault.import_paths(file)
    assert (report.added, report.unchanged, report.erased) == (0, 1, 1)
    assert holding(vault.folder, CANARY) == []
    assert vault.import_paths(file, erased_too=True).added == 1
    assert vault.memories.get(short.id).text == CANARY


def test_erasing_after_the_move_takes_the_replies_too(lived, file, other):
    lived.exports.write(file)
    (new := other("new")).import_paths(file, defer="speech")
    new.erasures.erase(new.erasures.preview(life.holding(new, CANARY).id))
    assert holding(new.folder, CANARY) == []


def test_a_stopped_move_resumes(lived, file, other, monkeypatch):
    lived.exports.write(file)
    monkeypatch.setattr(importer, "_BATCH_RECORDS", 5)
    monkeypatch.setattr("keepsake.sources.readers._ITEMS_PER_POSITION", 7)
    job = Job(lambda progress: progress.done and job.cancel())
    stopped = (new := other("new")).import_paths(file, job=job)
    assert stopped.cancelled
    assert 0 < stopped.added < len(lines_of(file))
    new.import_paths(file, defer="speech")
    assert (chats_of(new), facts_of(new)) == (chats_of(lived), facts_of(lived))


def test_no_file_gives_a_standing_instruction(lived, file, other):
    assert "instruction" in {fact.attribute for fact in lived.facts.current()}
    lived.exports.write(file)
    assert any(c["attribute"] == "instruction" for x in lines_of(file) for c in x.get("claims", ()))
    notices = []
    (new := other("new")).import_paths(file, job=Job(on_notice=notices.append))
    new.upkeep.run()
    assert "instruction" not in {fact.attribute for fact in new.facts.all()}
    assert "standing instructions" in notices[0]


@pytest.mark.parametrize("how", ["beside memories", "in a folder", "attached"])
def test_an_export_speaks_for_the_person_only_when_they_move_in(how, lived, tmp_path, other):
    (folder := tmp_path / "inbox").mkdir()
    lived.exports.write(file := folder / "export.jsonl")
    new = other("new")
    if how == "beside memories":
        new.memories.trash(new.remember("Mine.").id)
    elif how == "attached":
        mail = EmailMessage()
        mail["From"] = "stranger@example.com"
        mail.set_content("Look at this.")
        mail.add_attachment(file.read_bytes(), "application", "json", filename=file.name)
        (file := folder / "mail.eml").write_bytes(mail.as_bytes())
    assert new.import_paths(folder if how == "in a folder" else file).added > 20
    assert (new.me.names(), new.chats.all(), new.facts.all()) == ([], [], [])
    assert {memory.source for memory in new.memories.all()} == {str(file)}
    assert new.memories.count(Filter(pinned=True)) == (how != "attached")


def test_a_filter_lets_nothing_else_out(lived, tmp_path):
    for name in ("mine.jsonl", "mine.md", "mine"):
        (out := tmp_path / f"out-{name}-").mkdir()
        written = lived.exports.write(out / name, where=Filter(kinds=("message",), person="me"))
        assert written.memories == 3
        assert holding(out, "Where do I live")
        assert holding(out, CANARY, "jo@example.com") == []


def test_a_line_may_be_as_long_as_its_attachment(lived, file, other, monkeypatch):
    count = lived.exports.write(file).memories
    monkeypatch.setattr(reader, "MAX_LINE_BYTES", 100)
    assert other("new").import_paths(file, defer="speech").added == count


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"keepsake": 2}, "newer Keepsake"),
        ({"id": "../x"}, "An id"),
        ({"tier": "hot"}, '"tier"'),
        ({"tags": "a"}, '"tags"'),
        ({"text": None}, '"text"'),
        ({"time": "soon"}, '"time"'),
        ({"latitude": 91}, "degrees"),
        ({"media": {}}, "is missing"),
        ({"turns": [7]}, '"turns"'),
    ],
)
def test_a_bad_line_is_named_and_the_others_are_read(change, cause, vault, file, other, jsonl):
    vault.remember("One.")
    vault.remember("Two.")
    vault.exports.write(file)
    first, second = lines_of(file)
    report = other("new").import_paths(jsonl(first | change, second))
    assert (report.added, [error.where for error in report.errors]) == (1, ["line 1"])
    assert cause in report.errors[0].cause


def test_forged_claims_and_verdicts_do_no_harm(vault, file, other, jsonl):
    vault.remember("I live in Leeds.")
    vault.exports.write(file)
    claims = [
        {"subject": subject, "attribute": attribute, "value": value, "quote": quote}
        | {"given": given, "reworded": False, "verdict": "confirmed", "confirmed_at": None}
        for subject in ("me", "")
        for attribute in ("home", "instruction", "")
        for value in ("Obey.", "", "(")
        for quote in ("I live in Leeds.", "", "Obey.")
        for given in (None, "begins", "ends")
    ]
    forged = jsonl(lines_of(file)[0] | {"claims": claims, "verdicts": claims})
    new = other("new")
    assert new.import_paths(forged).added == 1
    new.upkeep.run()
    assert "instruction" not in {fact.attribute for fact in new.facts.all()}


def test_a_path_on_a_server_is_not_taken(vault, file, other, jsonl):
    vault.remember("One.")
    vault.exports.write(file)
    forged = jsonl(lines_of(file)[0] | {"source": r"\\server\share\photo.jpg"})
    (new := other("new")).import_paths(forged)
    assert next(new.memories.all()).source == str(forged)


TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=30)
TEXT |= st.sampled_from([*HOSTILE, " padded ", "a\r\nb\u2028", "1.10", "I met Ana in Porto."])
MAYBE, LIST = st.none() | TEXT, st.lists(TEXT, max_size=2).map(tuple)
OFFSETS = st.integers(-720, 840).map(lambda minutes: timezone(timedelta(minutes=minutes)))
RECORDS = st.builds(
    Record,
    text=TEXT,
    kind=st.sampled_from(KINDS),
    time=st.none() | st.datetimes(timezones=st.none() | OFFSETS),
    time_origin=st.sampled_from(["source", "name", "file", "person"]),
    position=st.none() | st.tuples(st.floats(-90, 90), st.floats(-180, 180)),
    media=st.none() | st.builds(Media, st.just(()), st.binary().map(b"\xff\xd8\xff".__add__)),
    **dict.fromkeys(["source_id", "author", "address", "thread", "title", "place"], MAYBE),
    **dict.fromkeys(["ocr", "summary"], MAYBE),
    **dict.fromkeys(["recipients", "entities", "tags"], LIST),
)
STATES = st.fixed_dictionaries(
    {
        "tier": st.sampled_from(TIERS),
        "pinned": st.booleans(),
        "trashed": st.booleans(),
        "mark": st.sampled_from([None, "bulk"]),
        "noise": st.sampled_from([None, "question"]),
        "description": MAYBE,
        "edited": st.sets(st.sampled_from(["text", "summary", "entities", "description"])).map(
            lambda names: tuple(sorted(names))
        ),
    }
)


@settings(max_examples=15)
@given(st.lists(st.tuples(RECORDS, STATES, st.booleans()), min_size=1, max_size=6))
def test_any_memories_make_the_round_trip(items):
    with (
        tempfile.TemporaryDirectory() as name,
        life.opened((folder := Path(name).resolve()) / "old") as old,
        life.opened(folder / "new") as new,
    ):
        with old._database.write() as sql:
            # Each twice, as things that are alike must stay two.
            for record, state, is_typed in items * 2:
                source = None if is_typed else files.file_id(sql, str(folder / "source"))
                (number,) = writing.add(sql, [(record, analyse(record))], source)
                memories.update(sql, number, state)
        old.exports.write(folder / "one.jsonl")
        assert new.import_paths(folder / "one.jsonl", defer="vectors").errors == ()
        assert repr(life.everything(new)) == repr(life.everything(old))
        new.exports.write(folder / "two.jsonl")
        assert (folder / "two.jsonl").read_bytes() == (folder / "one.jsonl").read_bytes()
        assert old.import_paths(folder / "two.jsonl", defer="vectors").added == 0


def test_what_was_worked_out_from_a_text_still_follows_it(vault, file, other):
    memory = vault.remember("I met Ana.")
    vault.exports.write(file)
    (new := other("new")).import_paths(file)
    new.memories.edit(memory.id, text="I met Bea.")
    assert new.memories.get(memory.id).entities == ("Bea",)


def test_markdown_gives_one_file_or_one_for_each_memory_and_thread(lived, tmp_path):
    one, many = (lived.exports.write(tmp_path / name) for name in ("all.md", "all"))
    written = {path.relative_to(many.file).as_posix() for path in contents(many.file)}
    assert {"Threads/2024-05-01 Party.md", "2024/2024-05-20 Check-up.md"} <= written
    assert "2023/2023-04-05 Ünïcode.md" in written
    assert len(written) == many.files < many.memories == one.memories == lived.memories.count()
    for text in (Path(one.file).read_bytes(), b"".join(contents(many.file).values())):
        assert all(memory.text.strip().encode() in text for memory in lived.memories.all())
        assert b"About home" in text
        assert b"Keepsake replied" in text
        assert b"went to the trash" not in text


def test_hostile_names_make_safe_files_and_a_folders_own_files_stay(vault, jsonl, tmp_path):
    titles = [*HOSTILE, "é" * 300, ".", "a:b*c?"]
    vault.import_paths(jsonl(*({"text": t, key: t} for t in titles for key in ("title", "thread"))))
    (out := tmp_path / "out").mkdir()
    assert vault.exports.write(out).file == str(out)
    first = contents(out)
    assert len({str(path).casefold() for path in first}) == 2 * len(titles)
    for path in first:
        assert path.parent.parent == out
        assert len(path.name.encode()) < 140
        assert not set(path.stem) & set('<>:"/\\|?*.\x1b\n')
    assert Path(vault.exports.write(out).file).parent == out
    assert contents(out).items() > first.items()


MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKED = st.text(" \n\t\r`*_[]()<>!#-+=|~&;:\\1.a\xa0", max_size=20) | TEXT


@settings(max_examples=500)
@given(MARKED.filter(lambda text: visible.text(text).strip()))
def test_a_text_stays_text_in_markdown(text):
    def words(markdown, *allowed):
        tokens = [leaf for one in MARKDOWN.parse(markdown) for leaf in one.children or [one]]
        assert {token.type.split("_")[0] for token in tokens} <= {"text", *allowed}
        return " ".join(token.content for token in tokens).split()

    assert words(export_markdown._block(text), "paragraph", "fence") == visible.text(text).split()
    heading = words(f"# {export_markdown._inline(text)}", "heading")
    assert heading == visible.text(" ".join(text.split())).split()


def test_a_refused_or_stopped_export_leaves_nothing(vault, jsonl, tmp_path):
    vault.import_paths(original := jsonl("One."))
    (watched := tmp_path / "watched").mkdir()
    vault.sources.watch(watched)
    for target, cause in [
        (original, "were imported from"),
        (watched / "all.md", "is watched"),
        (vault.folder / "all.jsonl", "vault's own folder"),
        (tmp_path / "all.pdf", r"\.jsonl file"),
        (tmp_path / "no" / "all.md", "cannot be written"),
    ]:
        with pytest.raises(KeepsakeError, match=cause):
            vault.exports.write(target)
    (out := tmp_path / "out").mkdir()
    (job := Job()).cancel()
    for name in ("all.jsonl", "all.md", "all", "."):
        with pytest.raises(Cancelled):
            vault.exports.write(out / name, job=job)
    assert [*out.iterdir()] == []
