"""A checkpoint's tokenizer, restated in GGUF's terms."""

import json
import re
from pathlib import Path
from typing import Any

import gguf
from gguf import TokenType

_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|NUMBER"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
# llama.cpp has the ways of splitting text built in, and a GGUF file can only name one.
_SPLITTERS = {
    ("ByteLevel",): "gpt-2",
    ("Digits", "ByteLevel"): "smollm",
    (_WORDS.replace("NUMBER", r"\p{N}"), "ByteLevel"): "qwen2",
    (_WORDS.replace("NUMBER", r"\p{N}{1,3}"), "ByteLevel"): "llama-bpe",
}
_BYTE = re.compile(r"<0x[0-9A-F]{2}>")


class Vocabulary:
    def __init__(self, folder: Path, size: int) -> None:
        """Raises ValueError if llama.cpp could not tokenise as the checkpoint does."""
        tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
        model = tokenizer["model"]
        self.size = size
        self._sentencepiece = bool(model.get("byte_fallback"))
        self._splitter = "default" if self._sentencepiece else _splitter(tokenizer)
        if model["type"] != "BPE" or not self._splitter:
            raise ValueError("its tokenizer is of an unknown kind")
        self._special = gguf.SpecialVocab(folder, load_merges=True, n_vocab=size)
        if not self._special.chat_template:
            raise ValueError("it has no chat template, so it is not an instruct or chat model")

        # The embedding table is often longer than the vocabulary.
        self._tokens = [f"[PAD{token}]" for token in range(size)]
        self._types = [TokenType.UNUSED] * size
        for text, token in model["vocab"].items():
            is_byte = self._sentencepiece and _BYTE.fullmatch(text)
            self._set(token, text, TokenType.BYTE if is_byte else TokenType.NORMAL)
        for added in tokenizer["added_tokens"]:
            kind = TokenType.CONTROL if added["special"] else TokenType.USER_DEFINED
            self._set(added["id"], added["content"], kind)

    def write(self, writer: gguf.GGUFWriter) -> None:
        writer.add_vocab_size(self.size)
        writer.add_tokenizer_model("llama" if self._sentencepiece else "gpt2")
        writer.add_tokenizer_pre(self._splitter)
        writer.add_token_list(self._tokens)
        writer.add_token_types(self._types)
        if self._sentencepiece:
            writer.add_token_scores(self._scores())
        self._special.add_to_gguf(writer, quiet=True)

    def _set(self, token: int, text: str, kind: TokenType) -> None:
        if token < self.size:
            self._tokens[token], self._types[token] = text, kind

    def _scores(self) -> list[float]:
        """SentencePiece makes the best-scored merge first, so scores restate the merges' order."""
        merges = self._special.merges
        ranks = {merges[rank].replace(" ", ""): rank for rank in reversed(range(len(merges)))}
        return [-float(ranks.get(text, len(merges))) for text in self._tokens]


def _splitter(tokenizer: dict[str, Any]) -> str:
    whole = tokenizer.get("pre_tokenizer") or {}
    steps = whole.get("pretokenizers", [whole])
    rules = tuple(step.get("pattern", {}).get("Regex") or step.get("type") for step in steps)
    return _SPLITTERS.get(rules, "")
