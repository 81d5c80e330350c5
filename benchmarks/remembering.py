"""Models that remember their results on disk, for fits that ask the same things many times."""

import hashlib
import pickle
from collections.abc import Callable, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numpy as np

from keepsake import Job
from keepsake.models import (
    ChatModel,
    Checker,
    Completion,
    Embedder,
    Message,
    Models,
    Reader,
    Reranker,
    Text,
)

T = TypeVar("T")


class Results:
    """A file that is only appended to, so that a run that is cut short loses nothing."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._known: dict[bytes, Any] = {}
        file.touch()
        with file.open("rb") as stream:
            while stream.peek(1):
                self._known.update(pickle.load(stream))

    def each(self, about: object, items: Sequence[Any], work: Callable[..., Any]) -> list[Any]:
        """One result for each item. `work` is given the items that have none yet."""
        keys = [hashlib.sha1(repr((about, item)).encode()).digest() for item in items]
        if new := {k: item for k, item in zip(keys, items, strict=True) if k not in self._known}:
            found = dict(zip(new, work(list(new.values())), strict=True))
            self._known |= found
            with self._file.open("ab") as stream:
                stream.write(pickle.dumps(found))
        return [self._known[key] for key in keys]

    def one(self, about: object, work: Callable[[], T]) -> T:
        return cast(T, self.each(about, [None], lambda _: [work()])[0])


def embedder(models: Models, results: Results) -> Embedder:
    def embed(texts: Sequence[str]) -> Any:
        name = models.embedder_name
        return np.array(results.each(name, texts, lambda new: models.embedder().embed_queries(new)))

    return cast(Embedder, SimpleNamespace(name=models.embedder_name, embed_queries=embed))


def reranker(models: Models, results: Results) -> Reranker:
    def score(query: str, texts: Sequence[str]) -> Any:
        about = ("reranker", query)
        return np.array(results.each(about, texts, lambda new: models.reranker().score(query, new)))

    return cast(Reranker, SimpleNamespace(score=score))


def reader(models: Models, results: Results) -> Reader:
    def read(question: str, texts: Sequence[Text], job: Job) -> Any:
        about = ("reader", question)
        return results.each(about, texts, lambda new: models.reader().read(question, new, job))

    return cast(Reader, SimpleNamespace(read=read))


def checker(models: Models, results: Results) -> Checker:
    def weigh(text: str, claims: Sequence[str], job: Job) -> Any:
        about = ("checker", text)
        return results.each(about, claims, lambda new: models.checker().weigh(text, new, job))

    return cast(Checker, SimpleNamespace(weigh=weigh))


class _Chat:
    def __init__(self, model: ChatModel, results: Results) -> None:
        self._model, self._results = model, results

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    def generate(
        self,
        messages: Sequence[Message],
        *,
        on_text: Callable[[str], None] | None = None,
        job: Job | None = None,
        **options: Any,
    ) -> Completion:
        about = (self._model.name, messages, options)
        completion = self._results.one(about, lambda: self._model.generate(messages, **options))
        if on_text:
            on_text(completion.text)
        return completion


def chat(models: Models, results: Results) -> ChatModel:
    return cast(ChatModel, _Chat(models.chat(), results))
