import json

import pytest
from click.testing import CliRunner

from keepsake.cli import keepsake
from keepsake.models import Models
from tests.models.loopback_server import serving

KEY = "sk-open-sesame"


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("KEEPSAKE_MODELS", str(tmp_path / "models"))
    monkeypatch.delenv("KEEPSAKE_CHAT_MODEL")
    with serving() as server:
        yield server


def run(*arguments, status=0, stdin=None):
    result = CliRunner().invoke(keepsake, arguments, stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    assert KEY not in result.output
    return result


def chosen():
    return json.loads(run("models", "server", "--json").stdout)["server"]


def test_a_server_is_listed_chosen_tested_and_left(server):
    server.key = KEY
    assert chosen() is None
    assert run("models", "server", "list", server.host).stdout == "big:latest\n"
    assert "needs a key" in run("models", "server", "use", server.host, status=1).stderr
    used = run("models", "server", "use", server.host, "big", "--key", stdin=f"{KEY}\n")
    assert f"Sent to {server.host}" in used.stdout
    told = [chosen()[field] for field in ("address", "model", "upkeep", "has_key")]
    assert told == [server.address, "big:latest", False, True]
    assert f"* chat      {server.address}  (big:latest" in run("models").stdout
    assert "It answers" in run("models", "server", "test").stderr
    server.stop()
    assert "cannot be reached" in run("models", "server", "test", status=1).stderr
    assert "nothing is sent" in run("models", "server", "off").stdout
    assert chosen() is None


def test_a_chat_says_where_it_goes_also_off_the_record(server):
    run("models", "server", "use", server.host)
    result = run("chat", "--off-the-record", stdin="Hi!\n")
    assert result.stdout == "Hello.\n"
    assert f"Sent to {server.host}" in result.stderr


def test_the_chat_model_is_downloaded_only_if_named(server, monkeypatch):
    fetched = []
    monkeypatch.setattr(Models, "download", lambda self, role, job: fetched.append(role))
    run("models", "server", "use", server.host)
    run("models", "download")
    assert ("embedder" in fetched, "chat" in fetched) == (True, False)
    run("models", "download", "chat")
    assert (fetched[-1], chosen()["model"]) == ("chat", "big:latest")


def test_a_refused_file_keeps_the_server_and_another_model_leaves_it(server, monkeypatch):
    monkeypatch.setattr(Models, "download", lambda *_: None)
    run("models", "server", "use", server.host)
    assert "nothing more" not in run("models", "use", "gone.gguf", status=1).stderr
    assert chosen()
    assert "nothing more is sent" in run("models", "use", "owner/repo").stderr
    assert chosen() is None
