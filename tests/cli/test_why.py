import json
import sys
from functools import partial

import pytest
from click.testing import CliRunner

from keepsake import explaining
from keepsake.cli import asking, keepsake
from keepsake.cli.session import Session
from tests.explained import cited, declined, general, hit, script


@pytest.fixture
def run(vault, monkeypatch):
    monkeypatch.setattr("keepsake.vault.Models", lambda: vault.models)
    monkeypatch.setattr("keepsake.store.chroma.ChromaIndex.catch_up", lambda *_: False)

    def run(answers, *arguments, stdin=None):
        script(monkeypatch, *answers)
        result = CliRunner().invoke(keepsake, arguments, stdin, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    return run


@pytest.fixture
def hits(vault):
    texts = "The key is with Odile.", "The gate \x1b]0;title\x07 sticks."
    return [hit(vault.remember(text)) for text in texts]


def test_why_is_printed_on_request(run, hits):
    assert "Why this answer" not in run([cited(*hits)], "ask", "Who?").output
    shown = run([cited(*hits)], "ask", "Who?", "--why").stdout
    for expected in (
        "Why this answer: One memory says so.",
        f" 1. {hits[0].memory.id}",
        "budget: best sentence, 17 tokens, cited\n",
        f" 2. {hits[1].memory.id}",
        "budget: nothing\n",
        "Search      38 ms\n",
        "Prompt      212 tokens\nWritten by Tiny\n",
    ):
        assert expected in shown
    assert "\x1b" not in shown


def test_general_and_nearest_are_said_in_words(run, hits):
    assert run([general()], "ask", "What?").stdout == f"Paris.\n({explaining.GENERAL}.)\n"
    shown = run([declined(*hits)], "ask", "What?").stdout
    assert shown.startswith(f"I do not know.\n{explaining.NEAREST}:\n{hits[0].memory.id}")


def test_a_short_answer_and_the_json_one_are_bare(run, hits):
    for answer in (cited(*hits), declined(*hits), general()):
        result = run([answer], "ask", "What?", "--short", "--why")
        assert (result.stdout, answer.why.reason in result.stderr) == (f"{answer.text}\n", True)
        row = json.loads(run([answer], "ask", "What?", "--why", "--json").stdout)
        assert (row["answer"], row["why"]["reason"]) == (answer.text, answer.why.reason)


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_terminal_is_told_the_sources_first(vault, hits, monkeypatch, capsys, is_terminal):
    early = []
    script(monkeypatch, cited(*hits), meanwhile=lambda: early.extend(capsys.readouterr()))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    asking.show_reply(Session(None), partial(vault.ask, "Who?"), as_json=False)
    out, err = early
    assert out == ""
    assert err.startswith(f"Reading 1 memory…\n  {hits[0].memory.id}") if is_terminal else not err


def test_slash_why_explains_the_last_reply_and_is_no_message(run, vault):
    assert "no reply to explain" in run([], "chat", stdin="/why\n").stderr
    assert "It is not about you." in run([general()], "chat", stdin="What?\n/why\n").stdout
    later = run([], "chat", "--continue", stdin="/why\n").stdout
    assert (explaining.GENERAL in later, "Written by Tiny" in later) == (True, True)
    assert json.loads(run([], "chat", "--continue", "--json", stdin="/why\n").stdout)["general"]
    assert [memory.text for memory in vault.memories.all()] == ["What?"]
