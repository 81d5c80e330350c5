"""The embedder and the reranker."""

import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from keepsake.models.catalog import Model
from keepsake.models.network import building

# On a CPU, larger batches only add padding.
_BATCH_ON_CPU, _BATCH_ON_GPU = 8, 64
_LONGEST_INPUT = 512


class Embedder:
    def __init__(self, model: Model, folder: Path) -> None:
        self.name = model.name
        self._model = model
        self._encoder = _Encoder(model, folder)
        # Some stop at 128 tokens by default, which would cut off the end of a passage.
        self._encoder.network.max_seq_length = _LONGEST_INPUT
        self._dimensions: int = self._encoder.network.get_embedding_dimension()

    def embed_passages(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit-length row for each text."""
        return self._embed([self._model.passage_prefix + text for text in texts])

    def embed_queries(self, texts: Sequence[str]) -> NDArray[np.float32]:
        distinct = list(dict.fromkeys(texts))
        vectors = self._embed([self._model.query_prefix + text for text in distinct])
        return vectors[[distinct.index(text) for text in texts]]

    def embed_query(self, text: str) -> NDArray[np.float32]:
        return self.embed_queries([text]).ravel()

    def _embed(self, texts: list[str]) -> NDArray[np.float32]:
        vectors = self._encoder.run(texts, "sentence_embedding", self._dimensions)
        # The model's own normalisation, in bfloat16, is good to two digits only.
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors


class Reranker:
    def __init__(self, model: Model, folder: Path) -> None:
        self._encoder = _Encoder(model, folder)

    def score(self, query: str, texts: Sequence[str]) -> NDArray[np.float32]:
        """A raw logit for each text: the higher, the better it answers the query."""
        return self._encoder.run(texts, "scores", 1, paired_with=query).ravel()


class _Encoder:
    """A sentence-transformers model on the fastest device, which threads may call at once."""

    def __init__(self, model: Model, folder: Path) -> None:
        with building(model, folder) as (device, dtype):
            from sentence_transformers import CrossEncoder, SentenceTransformer

            kind = CrossEncoder if model.role == "reranker" else SentenceTransformer
            self.network = kind(
                str(folder), device=device, local_files_only=True, model_kwargs={"dtype": dtype}
            ).eval()
        self._device = device
        self._tokenising = threading.Lock()

    def run(
        self, texts: Sequence[str], output: str, width: int, paired_with: str | None = None
    ) -> NDArray[np.float32]:
        import torch
        from sentence_transformers.util import batch_to_device

        rows = np.empty((len(texts), width), np.float32)
        # Texts of like length share a batch, so that little of it is padding.
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        size = _BATCH_ON_CPU if self._device == "cpu" else _BATCH_ON_GPU
        for start in range(0, len(order), size):
            chosen = order[start : start + size]
            batch = [texts[index] for index in chosen]
            inputs = batch if paired_with is None else [(paired_with, text) for text in batch]
            # Only the tokenizer keeps state, so a query need not wait for an import's batches.
            with self._tokenising:
                features = self.network.preprocess(inputs)
            with torch.inference_mode():
                result = self.network(batch_to_device(features, self._device))[output]
            rows[chosen] = result.float().cpu().numpy()
        return rows
