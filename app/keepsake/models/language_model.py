"""The chat model: greedy, streaming, stoppable generation."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from itertools import islice, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from keepsake.errors import Cancelled, ModelError
from keepsake.jobs import Job
from keepsake.models import hardware, lookup
from keepsake.models.catalog import Model
from keepsake.models.messages import Completion, Message
from keepsake.models.reply import Reply
from keepsake.models.selection import shards
from keepsake.models.waiting import holding

if TYPE_CHECKING:
    from keepsake.models.engine import Engine
    from keepsake.models.grammar import Chooser

CONTEXT_SIZE = 4096
_POLL_SECONDS = 0.02


class LanguageModel:
    """Calls take turns and block. Callbacks run on the caller's thread.

    One thread owns llama.cpp and is handed a batch at a time. A caller that stops does not wait
    for that batch, and the cache is never left half written.
    """

    def __init__(self, model: Model, path: Path, job: Job) -> None:
        from keepsake.models.tokenizer import Tokenizer

        self.name = model.name
        self._tokenizer = Tokenizer(path)
        self.context_size = min(CONTEXT_SIZE, self._tokenizer.shape().context_size)
        self._owner = ThreadPoolExecutor(1, thread_name_prefix="llama")
        self._turn = threading.Lock()
        self._closed = False
        self._engine, self.on_gpu = self._start(model, path, job)
        # Whether it decodes with prompt lookup.
        self.guesses = self._engine.can_go_back

    @property
    def reads_quickly(self) -> bool:
        return self.on_gpu

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer.encode(text))

    def count_prompt(self, messages: Sequence[Message]) -> int:
        return len(self._tokenizer.encode_chat(messages))

    def warm(self, messages: Sequence[Message], job: Job | None = None) -> None:
        """Read these messages now, so that a prompt that begins with them is answered sooner."""
        job = job or Job()
        tokens = self._prompt(messages)
        with self._taking_turn(job):
            self._logits(tokens, job)

    def chance_of_opening(
        self, messages: Sequence[Message], text: str, job: Job | None = None
    ) -> float:
        """How likely the reply is to open with the first token of `text`.

        The prompt stays cached, so generating from it afterwards costs nothing extra.
        """
        job = job or Job()
        tokens = self._prompt(messages)
        with self._taking_turn(job):
            [logits] = self._logits(tokens, job)
        return float(np.exp(logits[self._tokenizer.encode(text)[0]] - np.logaddexp.reduce(logits)))

    def generate(
        self,
        messages: Sequence[Message],
        *,
        max_tokens: int,
        on_text: Callable[[str], None] | None = None,
        job: Job | None = None,
        reply_start: str = "",
        stop: Sequence[str] = (),
        grammar: str | None = None,
        schema: Mapping[str, Any] | None = None,
        brevity: float = 0,
    ) -> Completion:
        """Write the next message, which begins with `reply_start` and ends before any `stop`.

        It has at most `max_tokens` more tokens, and fewer if the context fills up. Cancelling
        returns what was written, marked as stopped. `grammar` is in GBNF, and `schema` is for
        servers. `brevity` is added to the logit of ending the reply, once it has begun.
        """
        from keepsake.models.grammar import chooser

        job = job or Job()
        tokens = self._prompt(messages, reply_start)
        prompt_tokens = len(tokens)
        room = min(max_tokens, self.context_size - prompt_tokens)
        reply = Reply(reply_start, stop, on_text)
        try:
            with self._taking_turn(job), chooser(self._engine.vocabulary, grammar) as choose:
                for token in islice(self._continuation(tokens, choose, job, brevity), room):
                    if self._tokenizer.ends_reply(token):
                        break
                    reply.add(self._tokenizer.piece(token))
                    if reply.ended:
                        break
        except Cancelled:
            return Completion(reply.finish(), prompt_tokens, stopped=True)
        return Completion(reply.finish(), prompt_tokens)

    def forget(self) -> None:
        """Overwrites what it has cached of earlier prompts, between two batches."""
        with suppress(RuntimeError):  # It has been closed meanwhile.
            self._owner.submit(self._engine.forget).result()

    def close(self) -> None:
        """Stop any reply and free the weights."""
        was_closed, self._closed = self._closed, True
        if not was_closed:
            with self._turn:
                self._owner.shutdown()
                self._engine.close()

    def _start(self, model: Model, path: Path, job: Job) -> tuple["Engine", bool]:
        from keepsake.models.engine import Engine

        machine, shape = hardware.survey(), self._tokenizer.shape()

        def start(gpu_layers: int) -> Engine:
            return self._owner.submit(
                Engine,
                path,
                context_size=self.context_size,
                gpu_layers=gpu_layers,
                threads=machine.cores,
                job=job,
            ).result()

        # llama.cpp counts the output layer as one more.
        layers = shape.layers + 1
        files = shards(path.name, [file.name for file in path.parent.iterdir()])
        weights = sum(path.with_name(file).stat().st_size for file in files)
        cache = shape.cache_bytes_per_token * self.context_size
        if fitting := machine.gpu_layers(layers, weights + cache):
            try:
                engine = start(fitting)
            except ModelError as error:
                job.notice(f"{model.title} runs on the CPU, as the GPU failed: {error}")
            else:
                if fitting < layers:
                    job.notice(
                        f"{fitting} of the {layers} layers of {model.title} fit on the GPU. "
                        "The others run on the CPU, which is slower."
                    )
                return engine, True
        elif machine.gpus:
            job.notice(f"{model.title} runs on the CPU, as the GPU has too little free memory.")
        return start(0), False

    def _prompt(self, messages: Sequence[Message], reply_start: str = "") -> list[int]:
        tokens = self._tokenizer.encode_chat(messages, reply_start)
        if len(tokens) >= self.context_size:
            raise ModelError(
                f"The prompt is too long: it has {len(tokens)} tokens, and the chat model "
                f"holds {self.context_size}, its reply included."
            )
        return tokens

    @contextmanager
    def _taking_turn(self, job: Job) -> Iterator[None]:
        with holding(self._turn, job):
            if self._closed:
                raise ModelError(f"The chat model {self.name} has been unloaded.")
            yield

    def _continuation(
        self, prompt: list[int], choose: "Chooser", job: Job, brevity: float = 0
    ) -> Iterator[int]:
        """Guesses are read along with each token, and kept as far as the model agrees."""
        tokens, guessed = prompt.copy(), list[int]()
        while True:
            rows = self._logits(tokens + guessed, job, len(guessed) + 1)
            for logits, expected in zip_longest(rows, guessed):
                job.raise_if_cancelled()
                logits[self._tokenizer.endings] += brevity * (len(tokens) > len(prompt))
                tokens.append(choose(logits))
                yield tokens[-1]
                if tokens[-1] != expected:
                    break
            if self.guesses:
                guessed = lookup.guess(tokens)[: self.context_size - len(tokens)]

    def _logits(self, tokens: list[int], job: Job, outputs: int = 1) -> NDArray[np.float32]:
        step = None
        while not (job.cancelled or self._closed):
            step = step or self._owner.submit(self._engine.advance, tokens, outputs)
            if wait([step], _POLL_SECONDS).done:
                logits, step = step.result(), None
                if logits is not None:
                    return logits
        raise Cancelled
