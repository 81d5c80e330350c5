import json

import pytest
from click.testing import CliRunner

from keepsake import vault as vault_module
from keepsake.cli import keepsake


@pytest.fixture
def run(vault, monkeypatch, tmp_path):
    monkeypatch.setattr(vault_module, "Models", lambda: vault.models)
    monkeypatch.chdir(tmp_path)
    vault.remember("The kayak is red.")
    vault.remember("The safe opens with walrus.")

    def run(*arguments, status=0):
        result = CliRunner().invoke(keepsake, ["audit", *arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


def test_export_says_what_it_wrote(run, tmp_path):
    assert "2 memories, 0 facts, 2 changes, 0 answers." in run("export", "all.HTML").stdout
    summary = json.loads(run("export", "k.csv", "--about", "kayak", "--json").stdout)
    assert (summary["file"], summary["memories"]) == (str(tmp_path / "k.csv"), 1)
    assert "were not looked for" in " ".join(summary["selection"])
    assert "walrus" not in (tmp_path / "k.csv").read_text("utf-8")


def test_related_memories_come_only_on_request(run):
    assert "related in meaning" in run("export", "k.csv", "--about", "kayak", "--related").stdout
    assert "needs --about" in run("export", "k.csv", "--related", status=2).stderr


def test_export_takes_the_filters(run):
    assert "0 memories" in run("export", "old.pdf", "--until", "2001-01-01").stdout


def test_verify_exits_with_1_after_an_edit(run, tmp_path):
    run("export", "all.json")
    assert "unbroken chain" in run("verify").stdout
    assert json.loads(run("verify", "all.json", "--json").stdout)["ok"]
    file = tmp_path / "all.json"
    file.write_bytes(file.read_bytes().replace(b"is red", b"is blue"))
    assert "WRONG    The file has been edited" in run("verify", "all.json", status=1).stdout
    assert not json.loads(run("verify", "all.json", "--json", status=1).stdout)["ok"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["export", "a.docx"], ".html, .pdf, .json, .csv"),
        (["export", "a.json", "--person", ""], "person is empty"),
        (["verify", "a.json"], "cannot be read"),
    ],
)
def test_a_failure_names_its_cause(run, tmp_path, arguments, cause):
    assert cause in run(*arguments, status=1).stderr
    assert not (tmp_path / arguments[1]).exists()


def test_a_subject_cannot_steer_the_terminal(run):
    output = run("export", "a.html", "--about", "kayak \x1b]0;title\x07").output
    assert "title" in output
    assert not {"\x1b", "\x07"} & set(output)
