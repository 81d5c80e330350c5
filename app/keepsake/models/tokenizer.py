"""A GGUF file's vocabulary and chat template: messages in, tokens out. Any thread may use it."""

import ctypes
import os
import re
import unicodedata
import weakref
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import TemplateError
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from keepsake.errors import ModelError
from keepsake.models.messages import Message
from keepsake.models.native import llama, take_errors

# A Unicode noncharacter, which marks a place that no token may span. Asking llama.cpp not to
# parse special tokens is not enough: it still parses the "user-defined" ones, such as <think>.
_BREAK = "\ufdd0"
_SPECIAL = (
    llama.LLAMA_TOKEN_ATTR_CONTROL
    | llama.LLAMA_TOKEN_ATTR_USER_DEFINED
    | llama.LLAMA_TOKEN_ATTR_UNKNOWN
)


@dataclass(frozen=True, slots=True)
class Shape:
    layers: int
    context_size: int
    cache_bytes_per_token: int


class Tokenizer:
    def __init__(self, path: Path) -> None:
        self._path = path
        parameters = llama.llama_model_default_params()
        parameters.vocab_only = True
        model = llama.llama_model_load_from_file(os.fsencode(path), parameters)
        if not model:
            raise ModelError(f"{path} could not be loaded ({take_errors()}).")
        # Not at exit, when another thread may still be counting tokens.
        weakref.finalize(self, llama.llama_model_free, model).atexit = False
        self._model = model
        self._vocabulary: Any = llama.llama_model_get_vocab(model)
        self.size = llama.llama_vocab_n_tokens(self._vocabulary)
        self._bos = llama.llama_vocab_bos(self._vocabulary)
        self.endings = [token for token in range(self.size) if self.ends_reply(token)]
        self._special_start = self._special_start_pattern()
        # Qwen's own tokenizer composes accents first, and llama.cpp's does not.
        self._composes = self._metadata("tokenizer.ggml.pre") == "qwen2"
        self._template = self._chat_template()

    def shape(self) -> Shape:
        architecture = self._metadata("general.architecture")

        def number(key: str, default: int) -> int:
            value = self._metadata(f"{architecture}.{key}")
            return (int(value) if value.isdigit() else 0) or default

        layers, heads = number("block_count", 1), number("attention.head_count", 1)
        head_size = number("attention.key_length", number("embedding_length", 0) // heads)
        values = 2 * layers * number("attention.head_count_kv", heads) * head_size
        return Shape(layers, number("context_length", 2048), cache_bytes_per_token=2 * values)

    def encode(self, text: str) -> list[int]:
        """The tokens of plain text, in which nothing is a control token."""
        return self._tokenize(self._as_plain(text))

    def encode_chat(self, messages: Sequence[Message], reply_start: str = "") -> list[int]:
        """The prompt that asks for the assistant's next message."""
        turns = [{"role": turn.role, "content": self._as_plain(turn.content)} for turn in messages]
        tokens = self._tokenize(self._render(turns) + self._as_plain(reply_start))
        if llama.llama_vocab_get_add_bos(self._vocabulary) and tokens[:1] != [self._bos]:
            tokens.insert(0, self._bos)
        return tokens

    def piece(self, token: int) -> bytes:
        """A token's bytes, which may be part of a character. Control tokens have none."""
        size = -llama.llama_token_to_piece(self._vocabulary, token, b"", 0, 0, False)
        buffer = ctypes.create_string_buffer(size)
        llama.llama_token_to_piece(self._vocabulary, token, buffer, size, 0, False)
        return buffer.raw

    def ends_reply(self, token: int) -> bool:
        return bool(llama.llama_vocab_is_eog(self._vocabulary, token))

    def _render(self, turns: list[Any]) -> str:
        try:
            return self._template(messages=turns, enable_thinking=False).prompt
        except (TemplateError, ValueError, TypeError) as error:
            if not turns or turns[0]["role"] != "system":
                raise ModelError(f"The chat template of {self._path} failed: {error}") from error
        # Some templates have no system role; its text then opens the first message.
        opening = "\n\n".join(turn["content"] for turn in turns[:2])
        return self._render([{"role": "user", "content": opening}, *turns[2:]])

    def _as_plain(self, text: str) -> str:
        if self._composes:
            text = unicodedata.normalize("NFC", text)
        return self._special_start.sub(rf"\g<0>{_BREAK}", text)

    def _tokenize(self, text: str) -> list[int]:
        tokens: list[int] = []
        for part in text.split(_BREAK):
            data = part.encode(errors="replace")
            # SentencePiece may add a space after every special token.
            room = 2 * len(data) + 4
            buffer = (llama.llama_token * room)()
            count = llama.llama_tokenize(
                self._vocabulary, data, len(data), buffer, room, False, True
            )
            tokens += buffer[:count]
        return tokens

    def _special_start_pattern(self) -> re.Pattern[str]:
        """Matches the first character of any special token's text."""
        endings = defaultdict(list)
        for token in range(self.size):
            if llama.llama_vocab_get_attr(self._vocabulary, token) & _SPECIAL:
                text = self._text(token)
                # Some vocabularies list runs of white space as special; those are ordinary text.
                if len(text.strip()) > 1:
                    endings[re.escape(text[0])].append(re.escape(text[1:]))
        starts = (f"{first}(?={'|'.join(rest)})" for first, rest in endings.items())
        return re.compile("|".join(starts) or "(?!)")

    def _chat_template(self) -> Jinja2ChatFormatter:
        source = self._metadata("tokenizer.chat_template")
        if not source:
            raise ModelError(
                f"{self._path} has no chat template. Choose an instruct or chat model."
            )
        eos = llama.llama_vocab_eos(self._vocabulary)
        try:
            # It renders in Jinja's sandbox, as a template is code from a stranger.
            return Jinja2ChatFormatter(source, self._text(eos), self._text(self._bos))
        except TemplateError as error:
            raise ModelError(f"The chat template of {self._path} is invalid: {error}") from error

    def _text(self, token: int) -> str:
        if token == llama.LLAMA_TOKEN_NULL:
            return ""
        return str(llama.llama_vocab_get_text(self._vocabulary, token), errors="replace")

    def _metadata(self, key: str) -> str:
        size = llama.llama_model_meta_val_str(self._model, key.encode(), b"", 0) + 1
        buffer = ctypes.create_string_buffer(size)
        llama.llama_model_meta_val_str(self._model, key.encode(), buffer, size)
        return buffer.value.decode(errors="replace")
