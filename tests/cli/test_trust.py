import json

import pytest
from click.testing import CliRunner

from keepsake import vault as vault_module
from keepsake.cli import keepsake
from keepsake.store.chroma import ChromaIndex
from tests.disk import holding
from tests.fakes import FakeModels


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(ChromaIndex, "catch_up", lambda *_: False)
    monkeypatch.setattr(vault_module, "Models", lambda: FakeModels(tmp_path / "models"))

    def run(*arguments, status=0, stdin=None, **env):
        result = CliRunner(env=env).invoke(keepsake, [*map(str, arguments)], stdin)
        assert result.exit_code == status, result.output
        return result

    return run


def test_erase_previews_until_told_yes_and_its_receipt_holds_nothing(run, jsonl, tmp_path):
    run("import", file := jsonl("My alias is Quixotzar.", "Quixotzars are rare.", "Buy milk"))
    shown = run("erase", "--matching", "quixotzar")
    assert "This would erase 1 memory." in shown.stdout
    assert "--inside-words" in shown.stderr
    by = ("--matching", "quixotzar", "--inside-words", "--json")
    assert json.loads(run("erase", *by).stdout)["erased"] is False
    assert holding(tmp_path / "vault", "quixotz")
    receipt = run("erase", *by, "--yes").stdout
    assert json.loads(receipt).items() >= {"erased": True, "memories": 2, "finished": True}.items()
    assert "quixotz" not in receipt.lower()
    assert run("erase", "--receipts", "--json").stdout == receipt
    assert "2 left out" in run("import", file).stdout
    assert holding(tmp_path / "vault", "quixotz") == []
    assert "Added 2" in run("import", file, "--erased-too").stdout


def test_erase_names_what_is_wrong(run):
    run("erase", status=2)
    run("erase", "abc", "--person", "Jo", status=2)
    assert "no memory with the id" in run("erase", "abc", "--yes", status=1).stderr
    assert "empty" in run("erase", "--matching", "", "--yes", status=1).stderr
    assert "nothing to erase" in run("erase", "--matching", "x", "--yes").stdout


def test_a_chat_off_the_record_is_not_kept(run):
    said = "Remember that I live in Porto.\n"
    assert "won't remember" in run("chat", "--off-the-record", stdin=said).stdout
    assert run("list", "--json").stdout == ""


def test_locking_changing_and_unlocking(run):
    run("remember", "The safe is behind the xylophone.")
    assert "Set KEEPSAKE_PASSPHRASE" in run("lock", "set", status=1).stderr
    recovery_key = run("lock", "set", KEEPSAKE_PASSPHRASE="the first").stdout.strip()
    state = {"locked": True, "recovery_key": True, "remembered": False}
    assert json.loads(run("lock", "--json").stdout) == state
    assert "is locked" in run("list", status=1).stderr
    run("lock", "change", KEEPSAKE_PASSPHRASE=recovery_key, KEEPSAKE_NEW_PASSPHRASE="the second")
    assert "does not open" in run("list", status=1, KEEPSAKE_PASSPHRASE="the first").stderr
    run("lock", "remove", KEEPSAKE_PASSPHRASE="the second")
    assert "xylophone" in run("list").stdout
