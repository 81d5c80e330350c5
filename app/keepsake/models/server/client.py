"""The two calls of the OpenAI API that Keepsake makes."""

import json
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from keepsake.errors import ModelError
from keepsake.models.server.exchange import Exchange

_LIST_SECONDS = 10
# Ollama loads a model when it is first asked, and gives that up if the caller leaves.
_FIRST_WORD_SECONDS = 120
_NEXT_WORD_SECONDS = 30
_REPLY_SECONDS = 600
# Several times what any text averages.
_MOST_CHARACTERS_PER_TOKEN = 20


class Delta(NamedTuple):
    text: str
    thought: str
    prompt_tokens: int
    is_last: bool


def list_models(address: str, key: str, is_stopped: Callable[[], bool]) -> dict[str, int | None]:
    """Each with the size of its context, which llama.cpp tells and Ollama does not."""
    with Exchange(f"{address}/models", key, None, is_stopped) as exchange:
        exchange.allow(_LIST_SECONDS, "did not list its models within")
        with _understanding(exchange):
            # Ollama has null for no models.
            listed = json.loads(b"".join(exchange.lines()))["data"] or []
            return {
                model["id"]: int((model.get("meta") or {}).get("n_ctx") or 0) or None
                for model in listed
                if model["id"].isprintable()
            }


def stream_reply(
    address: str, key: str, request: Mapping[str, Any], is_stopped: Callable[[], bool]
) -> Generator[Delta, None, None]:
    """Raises unless the server says that the reply is whole. Closing it hangs up."""
    body = {**request, "stream": True, "stream_options": {"include_usage": True}}
    room = request["max_tokens"] * _MOST_CHARACTERS_PER_TOKEN
    deadline = time.monotonic() + _REPLY_SECONDS
    has_begun = has_ended = False
    with Exchange(f"{address}/chat/completions", key, body, is_stopped) as exchange:
        exchange.allow(_FIRST_WORD_SECONDS, "did not begin its reply within")
        for line in exchange.lines():
            field, _, data = line.partition(b":")
            if field != b"data":
                continue
            if data.strip() == b"[DONE]":
                return
            delta = _delta(data, exchange)
            has_begun, has_ended = True, has_ended or delta.is_last
            if written := len(delta.text + delta.thought):
                room -= written
                if room < 0 or time.monotonic() > deadline:
                    raise ModelError(f"{exchange.host} did not stop writing, so it was cut off.")
                exchange.allow(_NEXT_WORD_SECONDS, "fell silent in its reply for")
            yield delta
        if not has_begun:
            raise exchange.not_understood()
        if not has_ended:
            raise ModelError(f"{exchange.host} broke off its reply.")


def _delta(data: bytes, exchange: Exchange) -> Delta:
    with _understanding(exchange):
        event = json.loads(data)
        if error := event.get("error"):
            raise ModelError(f"{exchange.host} broke off its reply: {exchange.quoted(error)}.")
        # The event that counts the tokens has no choices.
        choice = (event["choices"] or [{}])[0]
        delta = choice.get("delta") or {}
        text = delta.get("content") or ""
        # llama.cpp's name for it, and Ollama's.
        thought = delta.get("reasoning_content") or delta.get("reasoning") or ""
        if not (isinstance(text, str) and isinstance(thought, str)):
            raise exchange.not_understood()
        tokens = int((event.get("usage") or {}).get("prompt_tokens") or 0)
        return Delta(text, thought, tokens, bool(choice.get("finish_reason")))


@contextmanager
def _understanding(exchange: Exchange) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        raise exchange.not_understood() from None
