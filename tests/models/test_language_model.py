import _thread
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from keepsake import Job
from keepsake.errors import ModelError
from keepsake.models import Message, Models
from keepsake.models.native import llama

pytestmark = pytest.mark.real_model

QUESTION = [Message("user", "What is the capital of France?")]
STORY = [Message("user", "Tell me a long story about a lighthouse.")]
LONG = [Message("user", "Ana walked her dog. " * 700)]


@pytest.fixture(scope="module")
def shared_models():
    models = Models()
    yield models
    models.close()


@pytest.fixture
def model(shared_models):
    return shared_models.chat()


@pytest.fixture
def tokens_read(monkeypatch):
    read, add = [], llama.llama_batch_ext_add_token

    def record(batch, sequence, token):
        read.append(token)
        return add(batch, sequence, token)

    monkeypatch.setattr(llama, "llama_batch_ext_add_token", record)
    return read


def answers(model):
    return "Paris" in model.generate(QUESTION, max_tokens=10).text


def test_streams_an_answer_on_the_callers_thread(model):
    pieces, threads = [], set()

    def on_text(piece):
        pieces.append(piece)
        threads.add(threading.current_thread())

    completion = model.generate(QUESTION, max_tokens=10, on_text=on_text)
    assert "Paris" in completion.text
    assert len(pieces) > 1
    assert "".join(pieces) == completion.text
    assert threads == {threading.current_thread()}
    assert (completion.prompt_tokens, completion.stopped) == (model.count_prompt(QUESTION), False)
    assert model.context_size == 4096


def test_tokens_are_those_of_the_reference_tokenizer(model):
    # As transformers counts them for SmolLM2.
    assert model.count_tokens("Ana's café opened on 12 May 2021.\n\n  北京 🙂") == 23
    assert model.count_prompt(QUESTION) == 37


def test_the_reply_has_the_given_start_and_stop(model):
    reply = model.generate(QUESTION, max_tokens=20, reply_start="Answer: it is", stop=[".", ","])
    assert reply.text == "Answer: it is Paris"


def test_max_tokens_is_kept(model):
    assert model.count_tokens(model.generate(STORY, max_tokens=5).text) == 5


def test_a_warmed_prefix_is_not_read_again(model, tokens_read):
    system = Message("system", "You answer questions on geography, briefly. " * 8)
    model.warm([system])
    tokens_read.clear()
    completion = model.generate([system, *QUESTION], max_tokens=1)
    assert completion.prompt_tokens > 70
    assert len(tokens_read) < 20


def test_a_prefix_outlasts_a_prompt_of_another_kind_but_not_forgetting(model, tokens_read):
    ours, other = ([Message("system", text * 30), *QUESTION] for text in ("Be brief. ", "Go on. "))
    first = model.generate(ours, max_tokens=6).text
    model.warm(other)
    tokens_read.clear()
    assert model.generate(ours, max_tokens=6).text == first
    assert len(tokens_read) < 30
    model.forget()
    tokens_read.clear()
    model.warm(other)
    assert len(tokens_read) == model.count_prompt(other)


def test_prompt_lookup_writes_the_same_in_fewer_steps(model, monkeypatch):
    text = "The quick brown fox jumps over the lazy dog near the old mill."
    asked, steps, process = [Message("user", f"Repeat this: {text}")], [], llama.llama_process
    monkeypatch.setattr(llama, "llama_process", lambda *a: steps.append(1) or process(*a))
    written = {}
    for guesses in (False, True):
        monkeypatch.setattr(model, "guesses", guesses)
        steps.clear()
        reply = model.generate(asked, max_tokens=10, reply_start="The quick brown").text
        written[guesses] = reply, len(steps)
    assert written[True][0] == written[False][0]
    assert written[True][1] <= written[False][1] / 2


def test_brevity_ends_a_reply_sooner_but_never_before_it_begins(model):
    assert model.count_tokens(model.generate(STORY, max_tokens=20, brevity=99).text) == 1


def test_a_prompt_that_does_not_fit_is_refused(model):
    with pytest.raises(ModelError, match="too long"):
        model.generate(LONG * 2, max_tokens=1)


def test_a_reply_ends_when_the_context_is_full(model, monkeypatch):
    monkeypatch.setattr(model, "context_size", model.count_prompt(STORY) + 3)
    assert model.count_tokens(model.generate(STORY, max_tokens=100).text) == 3


def test_stopping_keeps_what_was_written(model):
    job = Job()
    completion = model.generate(STORY, max_tokens=200, job=job, on_text=lambda _: job.cancel())
    assert completion.stopped
    assert 0 < model.count_tokens(completion.text) <= 2


def test_stopping_while_the_prompt_is_read_is_quick_and_harmless(model):
    job, started = Job(), time.monotonic()
    threading.Timer(0.2, job.cancel).start()
    completion = model.generate(LONG, max_tokens=5, job=job)
    assert time.monotonic() - started < 1
    assert (completion.text, completion.stopped) == ("", True)
    assert answers(model)


def test_an_interrupt_while_the_prompt_is_read_is_harmless(model, tokens_read):
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        model.generate(LONG, max_tokens=5)
    assert answers(model)
    assert len(tokens_read) < model.count_prompt(LONG)


def test_callers_take_turns(model):
    def capital(country):
        question = Message("user", f"What is the capital of {country}?")
        return model.generate([question], max_tokens=10).text

    with ThreadPoolExecutor() as pool:
        france, japan = pool.map(capital, ["France", "Japan"])
    assert ("Paris" in france, "Tokyo" in japan) == (True, True)


def test_closing_stops_a_reply(shared_models, model):
    writing = threading.Event()
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(model.generate, STORY, max_tokens=500, on_text=lambda _: writing.set())
        writing.wait(30)
        shared_models.close()
        assert reply.result().stopped


def test_a_process_prints_nothing_and_exits_cleanly_without_closing():
    script = (
        "from keepsake.models import *;"
        "Models().chat().generate([Message('user', 'Hi')], max_tokens=2)"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")
