import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from keepsake import vault as vault_module
from keepsake.cli import keepsake
from keepsake.store.chroma import ChromaIndex
from tests.fakes import FakeModels
from tests.media import LISBON, photo

ROOT = Path(__file__).parents[2]
MEMORY_FIELDS = "id source_id source kind time author thread title text place entities tags ocr"


@pytest.fixture
def models(tmp_path, monkeypatch):
    monkeypatch.setattr(ChromaIndex, "catch_up", lambda *_: False)
    models = FakeModels(tmp_path / "models")
    monkeypatch.setattr(vault_module, "Models", lambda: models)
    for variable in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("SSH_CONNECTION", "remote")
    return models


@pytest.fixture
def run(models):
    def run(*arguments, status=0, stdin=None):
        result = CliRunner().invoke(keepsake, [*map(str, arguments)], stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def rows(run):
    def rows(*arguments, **options):
        return list(map(json.loads, run(*arguments, "--json", **options).stdout.splitlines()))

    return rows


def test_import_counts_and_reports(rows, jsonl):
    path = jsonl("one", {"id": "x"}, "two")
    (report,) = rows("import", path, "--defer", "vectors,ocr", status=1)
    assert (report["added"], report["unchanged"], report["skipped"]) == (2, 0, 0)
    assert [(error["file"], error["where"]) for error in report["errors"]] == [
        (str(path), "line 2")
    ]
    assert rows("sources")[0]["errors"] == 1


def test_a_memory_is_remembered_edited_listed_trashed_and_restored(run, rows):
    (memory,) = rows("remember", "Key under pot", "--time", "2024-03-01T10:00+01:00")
    assert {*MEMORY_FIELDS.split(), "description", "tier"} <= memory.keys()
    assert (memory["time"], memory["author"]) == ("2024-03-01T10:00:00+01:00", "me")
    (edited,) = rows("edit", memory["id"], "--text", "Key in shed", "--tags", "a, b", "--pin")
    assert (edited["text"], edited["tags"], edited["pinned"]) == ("Key in shed", ["a", "b"], True)
    assert rows("show", memory["id"]) == rows("list") == rows("list", "--tag", "a") == [edited]
    assert "Key under pot → Key in shed" in run("show", memory["id"], "--history").stdout
    run("trash", memory["id"])
    assert rows("list") == []
    run("untrash", memory["id"])
    assert rows("list") == [edited]


def test_a_batch_gives_a_line_for_each_line(run, rows, jsonl):
    run("remember", "red kayak")
    run("remember", "blue tent")
    batch = jsonl({"question": "kayak"}, {"oops": 1}, {"question": "tent"}, name="batch.jsonl")
    first, bad, last = rows("search", "--batch", batch, "-k", 1, "--deep", status=1)
    assert first.keys() == {"question", "hits", "ms"}
    assert [row["hits"][0]["text"] for row in (first, last)] == ["red kayak", "blue tent"]
    assert "line 2" in bad["error"]


def test_ask_prints_the_answer_with_its_citations(run, rows, models):
    run("remember", "The kayak is in Bergen.")
    models.language_model.enqueue("In Bergen.", "Bergen")
    assert re.match(
        r"In Bergen\.\n\[1\] \w+ .*\n +The kayak", run("ask", "Where's the kayak?").stdout
    )
    (answer,) = rows("ask", "Where is the kayak?", "--short")
    fields = "question answer abstained citations facts to_forget general nearest why"
    assert list(answer) == [*fields.split(), "prompt_tokens", "first_token_ms", "ms"]
    assert answer["citations"][0]["text"] == "The kayak is in Bergen."


def test_with_no_display_it_chats_and_remembers(run, rows, models):
    models.language_model.enqueue("Lovely.")
    assert run(stdin="I took up the oboe.\n").stdout == "Lovely.\n"
    assert "> I took up the oboe." in run("chat", "--continue", stdin="/quit\n").stdout
    assert [memory["text"] for memory in rows("list")] == ["I took up the oboe."]


def test_the_vault_option_wins_also_for_the_demo(rows, tmp_path):
    assert len(rows("--vault", tmp_path / "chosen", "demo")) == 3
    assert len(rows("--vault", tmp_path / "chosen", "list")) > 140
    assert rows("list") == []


def test_names_are_asked_for_and_recorded(run, rows, jsonl):
    path = jsonl({"kind": "message", "author": "Jo", "text": "hi"})
    assert "Which of these is you?" in run("import", path, "--defer", "vectors").stderr
    run("me", "Jo")
    assert rows("me", "jo@example.com")[0]["names"] == ["Jo", "jo@example.com"]
    assert rows("me", "--remove", "jo")[0]["names"] == ["jo@example.com"]


def test_models_are_listed_and_a_missing_file_is_refused(run, rows, tmp_path):
    in_use = {model["role"] for model in rows("models") if model["selected"]}
    assert in_use == {"chat", "embedder", "reranker", "reader", "checker", "captions", "speech"}
    assert "gone.gguf" in run("models", "use", tmp_path / "gone.gguf", status=1).stderr


def test_escape_codes_never_reach_the_terminal(run, rows):
    text = "evil \x1b]0;title\x07 \x9b2J \u2028 text"
    (memory,) = rows("remember", text)
    assert memory["text"] == text
    for arguments in (["list"], ["show", memory["id"]], ["search", "evil"], ["list", "--json"]):
        assert not set(run(*arguments).stdout) & set("\x1b\x07\x9b")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["search"], 2),
        (["search", "x", "-k", "0"], 2),
        (["remember", "x", "--time", "soon"], 2),
        (["import", "x", "--defer", "everything"], 2),
        (["edit", "id"], 2),
        (["show", "unknown"], 1),
        (["remember", " "], 1),
        (["import", "no-such-file"], 1),
    ],
)
def test_mistakes_get_their_status_and_a_message(run, arguments, status):
    assert run(*arguments, status=status).stderr


@pytest.mark.parametrize("arguments", [["--help"], ["list"], ["search", "--words", "x"]])
def test_light_commands_import_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "keepsake", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not re.search(r"\| +(torch|chromadb|llama_cpp|PySide6)$", imports, re.MULTILINE)


def test_every_command_is_documented():
    page = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    assert [name for name in keepsake.commands if f"`{name}" not in page] == []


@pytest.mark.real_model
def test_the_demo_answers_with_real_models_outside_the_checkout(tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "keepsake", "demo", "--json"],
        capture_output=True,
        check=True,
        cwd=tmp_path,
        env=os.environ,
    )
    answers = list(map(json.loads, done.stdout.splitlines()))
    assert len(answers) == 3
    assert any("Winifred" in memory["text"] for memory in answers[0]["citations"])


def test_deferred_stages_are_reported_and_done_by_index(rows, run, models, tmp_path):
    rows("import", photo(tmp_path / "a.jpg", "2024-05-03 10:00", LISBON), "--defer", "captions,ocr")
    (waiting,) = rows("index", "--status")
    assert (waiting["ocr"], waiting["captions"], waiting["speech"]) == (1, 1, 0)
    models.captioner().enqueue("A tram.")
    assert run("index").stdout == "Everything is indexed.\n"
    (memory,) = rows("list")
    assert memory["summary"] == "A tram."
    assert rows("show", memory["id"], "--occasion") == [memory]
    assert rows("edit", memory["id"], "--entities", "Pia, Jo")[0]["entities"] == ["Pia", "Jo"]


def test_an_unclear_date_order_is_asked_for(rows, run, tmp_path):
    (chat := tmp_path / "_chat.txt").write_text("[3/4/21, 10:00:00] Ana: See you\n")
    assert "--dates day-first" in run("import", chat, "--defer", "vectors", status=1).stderr
    rows("import", chat, "--dates", "day-first", "--defer", "vectors")
    assert [memory["time"] for memory in rows("list")] == ["2021-04-03T10:00:00"]


def test_the_form_is_shown_and_chosen(rows):
    assert rows("form") == [{"form": "schema"}]
    assert rows("form", "descriptive") == rows("form") == [{"form": "descriptive"}]


def test_watch_needs_a_folder(run, tmp_path):
    assert "No folder is being watched" in run("watch", status=2).stderr
    assert "is not a folder" in run("watch", tmp_path / "nothing", status=1).stderr


def test_a_file_is_attached_in_the_terminal(rows, tmp_path):
    (answer,) = rows("chat", stdin=f"/attach {photo(tmp_path / 'a.jpg')}\nThis is my cat.\n")
    assert [hit["text"] for hit in answer["citations"]] == ["This is my cat."]
