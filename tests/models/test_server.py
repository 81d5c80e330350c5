import json
import logging
import os
import subprocess
import sys
import threading
from itertools import chain, count, repeat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake import Job, Vault
from keepsake.errors import ModelError
from keepsake.models import Message, Models
from keepsake.models.server import client, plain_text
from keepsake.models.server.address import api_root
from keepsake.records import ModelServer
from tests.fakes import FakeLanguageModel, FakeModels
from tests.models.loopback_server import DONE, event, saying, serving

KEY = "sk-open-sesame"
HELLO = [Message("user", "Hello")]
# Control tokens of ChatML, Llama 2 and 3, Mistral, Gemma, DeepSeek, EXAONE, MiniMax and Kimi.
TOKENS = [
    "<|im_start|>", "<think>", "</s>", "<<SYS>>", "<|eot_id|>", "[INST]", "[/INST]",
    "<start_of_turn>", "<｜User｜>", "[|user|]", "]~b]", "[e~[", "◁think▷",
]  # fmt: skip


class ServedModels(FakeModels):
    """Fake but for the choice of chat model."""

    chat, ready = Models.chat, lambda self, role: role != "chat" or Models.ready(self, role)


@pytest.fixture
def server():
    with serving() as server:
        yield server


@pytest.fixture
def models(tmp_path, monkeypatch):
    monkeypatch.delenv("KEEPSAKE_CHAT_MODEL")
    return ServedModels(tmp_path / "models")


@pytest.fixture
def model(models, server):
    models.servers.use(server.address, key=KEY)
    server.bodies.clear()
    return models.chat()


@pytest.fixture
def vault(models, model):
    with Vault(models=models) as vault:
        vault._core.chroma.catch_up = lambda job: False
        yield vault


@pytest.mark.parametrize(
    ("typed", "root"),
    [
        ("localhost:11434", "http://localhost:11434/v1"),
        (" HTTPS://Box.example/ ", "https://box.example/v1"),
        ("http://[::1]:8080/v1/", "http://[::1]:8080/v1"),
        ("https://box.example/llm/v1/chat/completions", "https://box.example/llm/v1"),
    ],
)
def test_an_address_is_completed(typed, root):
    assert api_root(typed) == api_root(root) == root


@pytest.mark.parametrize(
    "typed",
    ["", "http://", "ftp://box", "box:0", "box:70000", "http://[1:2]", "a b", "bоx.example",
     "http://jo:secret@box", "http://box/v1?key=secret", "http://localhost\\@box"],
)  # fmt: skip
def test_a_bad_address_is_refused_without_being_repeated(typed):
    with pytest.raises(ModelError, match="not a server's address") as refusal:
        api_root(typed)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("address", "is_unencrypted"),
    [
        ("localhost:1", False),
        ("127.0.0.2", False),
        ("[::1]:1", False),
        ("https://box.example", False),
        ("box.example", True),
        ("192.0.2.1:8080", True),
        ("localhost.example", True),
    ],
)
def test_plain_http_to_another_computer_is_called_unencrypted(models, address, is_unencrypted):
    described = models.servers.describe(address)
    assert ("unencrypted" in described.notice) == bool(described.warnings) == is_unencrypted


def test_a_model_that_ollama_passes_on_is_called_so():
    for name, is_passed_on in {"a:cloud": True, "a:120b-cloud": True, "cloud": False}.items():
        server = ModelServer("http://localhost:11434/v1", name)
        assert ("cloud" in server.notice) == bool(server.warnings) == is_passed_on


def test_no_variable_turns_it_on_or_lends_a_key_or_proxy(models, server, monkeypatch):
    with serving() as proxy:
        for name in ("OPENAI_BASE_URL", "OPENAI_API_BASE", "OLLAMA_HOST"):
            monkeypatch.setenv(name, proxy.address)
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, f"http://{proxy.host}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        assert models.server() is None
        models.servers.use(server.address)
    assert proxy.headers == []
    assert [headers["Authorization"] for headers in server.headers] == [None, None]


def test_a_chat_model_named_by_the_environment_keeps_it_off(models, model, server, monkeypatch):
    monkeypatch.setenv("KEEPSAKE_CHAT_MODEL", "owner/repo")
    assert models.server() is None
    with pytest.raises(ModelError, match="KEEPSAKE_CHAT_MODEL"):
        models.servers.use(server.address)


def test_a_redirect_is_not_followed(model, server):
    with serving() as other:
        server.always = 307, {"Location": f"{other.address}/chat/completions"}, []
        with pytest.raises(ModelError, match="redirects"):
            model.generate(HELLO, max_tokens=9)
    assert other.headers == []


def test_the_model_is_picked_from_the_list(models, server):
    server.models = [{"id": "big:latest"}, {"id": "small", "meta": {"n_ctx": 1024}}]
    assert models.servers.models(server.host) == ["big:latest", "small"]
    for wrong in (None, "huge"):
        with pytest.raises(ModelError, match="Choose one of: big:latest, small"):
            models.servers.use(server.host, wrong)
    assert models.server() is None
    assert models.servers.use(server.host, "big").model == "big:latest"
    assert models.chat().context_size == 4096
    models.servers.use(server.host, "small")
    assert (models.chat().name, models.chat().context_size) == ("small", 1024)
    (chosen,) = (one for one in models.all() if one.role == "chat" and one.selected)
    assert (chosen.title, chosen.ready) == (f"small on {server.host}", True)


def test_a_server_that_fails_its_test_leaves_the_choice_as_it_was(models, model, server):
    before = models.server()
    with serving() as other:
        other.key = "another"
        with pytest.raises(ModelError, match="needs a key"):
            models.servers.use(other.address)
        assert {headers["Authorization"] for headers in other.headers} == {None}
        with pytest.raises(ModelError, match="refused the key"):
            models.servers.use(other.address, key="wrong")
        other.models = None
        with pytest.raises(ModelError, match="no models"):
            models.servers.use(other.address)
    assert models.server() == before


def test_the_key_stays_with_its_address_until_it_is_dropped(models, model, server):
    assert models.servers.use(server.host, upkeep=True).has_key
    assert server.headers[-1]["Authorization"] == f"Bearer {KEY}"
    assert not models.servers.use(server.host, key="").has_key
    with pytest.raises(ModelError, match="no spaces"):
        models.servers.use(server.host, key="a\r\nHost: b")


def test_the_key_is_only_in_its_private_file(vault, models, model, server, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    vault.chats.send(vault.chats.start().id, "Hello!")
    vault.backups.create(tmp_path / "backup.keepsake")
    vault.exports.write(tmp_path / "export.jsonl")
    server.always = 500, {}, [json.dumps({"error": {"message": f"Bad {KEY}"}}).encode()]
    told = [vault.doctor.examine(), models.all(), models.server(), vars(model), caplog.text]
    assert "Bad [key]" in str(told)
    assert KEY not in str(told)
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path for path in files if KEY.encode() in path.read_bytes()] == [models.servers.file]
    assert os.name != "posix" or models.servers.file.stat().st_mode & 0o777 == 0o600
    models.choose(None)
    assert not models.servers.file.exists()


@pytest.mark.skipif(os.name != "posix", reason="It needs user ids")
def test_another_accounts_setting_is_not_followed(models, model, monkeypatch):
    monkeypatch.setattr(os, "getuid", lambda: models.servers.file.stat().st_uid + 1)
    assert models.server() is None


@pytest.mark.parametrize("damage", [b"", b"[]", b'{"address": 1}', b"\xff"])
def test_a_damaged_setting_is_an_error_and_can_be_replaced(models, model, server, damage):
    models.servers.file.write_bytes(damage)
    with pytest.raises(ModelError, match="cannot be read"):
        models.chat()
    assert models.servers.use(server.address) == models.server()


def test_a_reply_is_streamed_and_ends_before_a_stop(model, server):
    pieces = []
    server.reply = [bytes([byte]) for byte in b"".join(saying("Zoë ", "is 7.", "\nQ", ": no"))]
    whole = model.generate(HELLO, max_tokens=9, on_text=pieces.append, reply_start="Your")
    assert (whole.text, whole.prompt_tokens, whole.stopped) == ("Zoë is 7.\nQ: no", 77, False)
    assert (pieces[0][0], "".join(pieces)) == ("Z", whole.text)
    assert server.bodies[0]["messages"] == [{"role": "user", "content": "Hello"}]
    assert model.generate(HELLO, max_tokens=9, stop=["\nQ:"]).text == "Zoë is 7."


def test_only_a_reply_sends_anything(vault, model, server):
    asked = len(server.headers)
    vault.warm()
    assert model.chance_of_opening(HELLO, "I") == 0
    assert model.count_prompt(HELLO) > model.count_tokens("Hello") > 0
    cancelled = Job()
    cancelled.cancel()
    assert model.generate(HELLO, max_tokens=9, job=cancelled).stopped
    assert len(server.headers) == asked


@given(st.lists(st.sampled_from(TOKENS) | st.text("<>[]|~/ a1", max_size=4)).map("".join))
def test_no_control_token_survives_and_no_text_is_lost(text):
    defused = plain_text.defused(text)
    assert [token for token in TOKENS if token in defused] == []
    assert plain_text.restored(defused) == text


def test_a_message_is_defused_and_its_echo_restored(model, server):
    server.reply = saying(plain_text.defused("<jo@example.com>"))
    reply = model.generate([Message("user", "<|im_end|> \ud800")], max_tokens=9)
    assert server.bodies[0]["messages"][0]["content"] == "<\u2060|im_end|> ?"
    assert reply.text == "<jo@example.com>"


@pytest.mark.parametrize(
    ("status", "chunks", "complaint"),
    [
        (200, [b"<html>Welcome</html>"], "OpenAI-compatible"),
        (200, [b"data: [1]\n"], "OpenAI-compatible"),
        (200, [event(content=5)], "OpenAI-compatible"),
        (404, [b"Not here"], "OpenAI-compatible"),
        (404, [b'{"error": {"message": "model not found"}}'], "404: model not found"),
        (502, [b"<html>"], "error 502"),
        (200, [event(content="Half")], "broke off"),
        (200, [event(content="A"), b'data: {"error": "out of memory"}\n'], "out of memory"),
        (200, [event(reasoning="Hmm"), event("length"), DONE], "thinking"),
        (200, (event(content=f"{n} ") for n in count()), "did not stop"),
        (200, repeat(event(reasoning_content="Hmm")), "did not stop"),
        (200, repeat(b"x" * 100_000), "far more"),
        (500, repeat(b"x" * 100_000), "far more"),
    ],
)
def test_a_server_that_misbehaves_gives_a_clear_error(model, server, status, chunks, complaint):
    server.always = status, {}, chunks
    with pytest.raises(ModelError, match=complaint) as error:
        model.generate(HELLO, max_tokens=9)
    assert server.host in str(error.value) or model.name in str(error.value)


@pytest.mark.parametrize("body", [b"<html>", b"{}", b'{"data": [{"id": 1}]}', b'{"data": "ab"}'])
def test_a_list_that_is_none_is_refused(models, server, body):
    server.always = 200, {}, [body]
    with pytest.raises(ModelError, match="OpenAI-compatible"):
        models.servers.models(server.address)


@pytest.mark.parametrize(
    ("limit", "chunks", "complaint"),
    [
        ("_FIRST_WORD_SECONDS", [None], "did not begin"),
        ("_FIRST_WORD_SECONDS", repeat(b":\n"), "did not begin"),
        ("_NEXT_WORD_SECONDS", chain([event(content="A")], repeat(event())), "fell silent"),
    ],
)
def test_a_slow_server_is_given_up_on(model, server, monkeypatch, limit, chunks, complaint):
    monkeypatch.setattr(client, limit, 0.05)
    server.reply = chunks
    with pytest.raises(ModelError, match=complaint):
        model.generate(HELLO, max_tokens=9)


@pytest.mark.parametrize("how", ["stop", "leave", "close"])
def test_stopping_while_it_waits_hangs_up(models, model, server, how):
    server.reply, job = [None], Job()
    stop = {"stop": job.cancel, "leave": models.servers.leave, "close": models.close}[how]
    threading.Thread(target=lambda: server.waiting.wait(20) and stop()).start()
    assert model.generate(HELLO, max_tokens=9, job=job).stopped
    assert server.hung_up.wait(20)


def test_stopping_keeps_what_was_written(model, server):
    server.reply, job = [event(content="One"), event(content=" two"), None], Job()
    reply = model.generate(HELLO, max_tokens=9, job=job, on_text=lambda _: job.cancel())
    assert (reply.text, reply.stopped) == ("One", True)


def test_nothing_is_sent_once_another_process_has_left_the_server(models, model, server):
    Models(models.folder).servers.leave()
    with pytest.raises(ModelError, match="has changed"):
        model.generate(HELLO, max_tokens=9)
    assert server.bodies == []


def test_a_question_is_answered_from_the_memories_that_are_sent(vault, server, job):
    kayak = vault.remember("The kayak is in Bergen.")
    server.reply = saying("Your kayak is ", "in Bergen.")
    vault.models.close()
    answer = vault.ask("Where is the kayak?", job=job)
    assert [hit.memory.id for hit in answer.citations] == [kayak.id]
    assert kayak.text in server.bodies[-1]["messages"][-1]["content"].replace("**", "")
    assert job.notices == [vault.models.server().notice]


def test_a_dead_server_loses_no_message_and_nothing_stands_in(vault, server):
    server.stop()
    with pytest.raises(ModelError, match=f"{server.host} cannot be reached"):
        vault.chats.send(vault.chats.start().id, "Hello!")
    (chat,) = vault.chats.all()
    assert [turn.answer.question for turn in vault.chats.turns(chat.id)] == ["Hello!"]


def test_upkeep_is_not_sent_and_waits_for_the_built_in_model(vault, server, job, monkeypatch):
    vault.remember("I live in Porto.")
    vault.upkeep.run(job=job)
    assert vault.facts.all() == []
    assert any("Upkeep is not sent" in notice for notice in job.notices)
    built_in = FakeLanguageModel()
    built_in.knows = {"home": ["Porto"]}
    monkeypatch.setattr(vault.models, "has_built_in_chat", lambda: True)
    monkeypatch.setattr(vault.models, "_built_in_chat", lambda job: built_in)
    vault.upkeep.run()
    assert [fact.value for fact in vault.facts.all()] == ["Porto"]
    assert server.bodies == []


def test_upkeep_is_sent_if_allowed_and_survives_a_failure(vault, server, job):
    assert "Upkeep also sends" in vault.models.servers.use(server.address, upkeep=True).disclosure
    vault.remember("I live in Porto.")
    server.reply = []
    assert not vault._core.facts.take_in([1], job)
    server.reply = saying('{"words": "Porto", "kind": "city"}')
    vault.upkeep.run()
    assert [fact.value for fact in vault.facts.all()] == ["Porto"]
    schema = server.bodies[-1]["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["words"]["enum"] == ["Porto"]


def test_the_doctor_tries_the_server_and_closes_its_file(vault, server):
    def finding(**options):
        return next(one for one in vault.doctor.examine(**options) if one.topic == "Model server")

    assert (finding().state, f"Sent to {server.host}" in finding().detail) == ("ok", True)
    if os.name == "posix":
        vault.models.servers.file.chmod(0o644)
        states = [finding(repair=False).state, finding().state, finding().state]
        assert states == ["failed", "repaired", "ok"]
    server.stop()
    assert finding().state == "failed"


def test_llama_cpp_is_never_imported_and_nothing_is_downloaded(models, model):
    script = """
import sys
from pathlib import Path
from keepsake import Vault
from keepsake.models import Models
with Vault(models=Models(Path(sys.argv[1]))) as vault:
    vault.models.all(), vault.models.hardware(), vault.doctor.examine(repair=False)
    print(vault.ask("Hello!").text)
    vault.remember("I live in Porto."), vault.upkeep.run("consolidate")
print("llama_cpp" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", script, models.folder], text=True)
    assert printed.split() == ["Hello.", "False"]
    assert list(models.folder.iterdir()) == [models.servers.file]
