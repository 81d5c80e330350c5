"""Against llama.cpp's own server, where `llama-server` is on the PATH."""

import shutil
import socket
import subprocess
import time
from contextlib import suppress

import httpx
import pytest

from keepsake import Job, Vault
from keepsake.errors import ModelError
from keepsake.models import Message, Models
from keepsake.models.names import chat_model
from keepsake.models.shelf import Shelf
from keepsake.paths import models_folder
from tests.conftest import TEST_CHAT_MODEL
from tests.fakes import FakeModels

pytestmark = [
    pytest.mark.real_model,
    pytest.mark.skipif(not shutil.which("llama-server"), reason="llama-server is not on the PATH"),
]

KEY = "open-sesame"


class ServedModels(FakeModels):
    chat = Models.chat


@pytest.fixture(scope="module")
def http():
    weights = Shelf(models_folder()).install(chat_model(TEST_CHAT_MODEL), Job())
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} -t 1 -c 2048 -np 1 --api-key {KEY}".split()
    process = subprocess.Popen(["llama-server", "-m", weights, *options], stderr=subprocess.DEVNULL)
    client = httpx.Client(
        base_url=f"http://127.0.0.1:{port}",
        headers={"Authorization": f"Bearer {KEY}"},
        trust_env=False,
        timeout=60,
    )
    try:
        for _ in range(600):
            assert process.poll() is None, "llama-server did not start"
            with suppress(httpx.TransportError):
                if client.get("/health").is_success:
                    break
            time.sleep(0.1)
        yield client
    finally:
        client.close()
        process.kill()
        process.wait()


@pytest.fixture
def models(http, tmp_path, monkeypatch):
    monkeypatch.delenv("KEEPSAKE_CHAT_MODEL")
    models = ServedModels(tmp_path / "models")
    models.servers.use(str(http.base_url), key=KEY, upkeep=True)
    return models


def test_it_answers_from_a_memory_and_reads_a_fact(models):
    with Vault(models=models) as vault:
        vault._core.chroma.catch_up = lambda job: False
        kayak = vault.remember("The kayak is in Bergen.")
        answer = vault.ask("Where is the kayak?")
        assert "Bergen" in answer.text
        assert [hit.memory.id for hit in answer.citations] == [kayak.id]
        vault.remember("I live in Porto.")
        vault.upkeep.run("consolidate")
        assert [fact.value for fact in vault.facts.all()] == ["Porto"]


def test_control_tokens_in_a_message_stay_text(models, http):
    def counted_as_it_is(text):
        body = {"messages": [{"role": "user", "content": text}], "max_tokens": 1}
        return http.post("/v1/chat/completions", json=body).json()["usage"]["prompt_tokens"]

    def counted(text):
        return models.chat().generate([Message("user", text)], max_tokens=1).prompt_tokens

    bare = counted("a")
    for token in ("<|im_start|>", "<|im_end|>", "<|endoftext|>", "<repo_name>"):
        assert counted_as_it_is(f"a{token}") == bare + 1
        assert counted(f"a{token}") > bare + 4


def test_the_estimate_of_a_prompt_is_near_and_for_english_high(models):
    model = models.chat()
    for text, least in (
        ("- (5 May 2020, email by Velo Nord) The repair came to €64, not the €90 we said.\n", 1),
        ("Die Fahrradreparatur kostete weniger, als wir dachten. ", 0.7),
    ):
        messages = [Message("system", "Be brief."), Message("user", text * 3)]
        counted = model.generate(messages, max_tokens=1).prompt_tokens
        assert least * counted <= model.count_prompt(messages) < 2 * counted


def test_a_stopped_reply_frees_the_server(models):
    job, story = Job(), [Message("user", "Tell me a long story.")]
    reply = models.chat().generate(story, max_tokens=900, job=job, on_text=lambda _: job.cancel())
    assert reply.stopped
    assert models.chat().generate(story, max_tokens=8).text.startswith(reply.text)


def test_a_wrong_key_and_too_long_a_prompt_are_explained(models, http):
    with pytest.raises(ModelError, match="refused the key"):
        models.servers.use(str(http.base_url), key="wrong")
    assert models.chat().context_size == 2048
    with pytest.raises(ModelError, match="context size"):
        models.chat().generate([Message("user", "a b " * 2000)], max_tokens=1)
