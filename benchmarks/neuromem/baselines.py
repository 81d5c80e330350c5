"""The systems that Keepsake is compared with, each as it comes."""

import json
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.bare import KeywordIndex, Row, full_text
from keepsake.models import Embedder

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


class Bm25(KeywordIndex):
    name = "bm25"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder / "bm25.db")
        self.systems = {self.name: self.search}


class Chroma:
    """One vector for each memory, so a long one is known by its opening."""

    name = "chroma"

    def __init__(self, folder: Path, embedder: Embedder) -> None:
        import chromadb

        settings = chromadb.Settings(anonymized_telemetry=False, _env_file=None)
        self._client = chromadb.PersistentClient(folder / "chroma", settings)
        self._memories = self._client.create_collection("memories", embedding_function=None)
        self._embedder = embedder
        self.systems = {self.name: self.search}

    def insert(self, rows: Sequence[Row]) -> None:
        most = self._client.get_max_batch_size()
        for start in range(0, len(rows), most):
            texts = {row["id"]: full_text(row) for row in rows[start : start + most]}
            documents = list(texts.values())
            vectors = self._embedder.embed_passages(documents)
            self._memories.add(ids=list(texts), embeddings=vectors, documents=documents)

    def search(self, question: str, k: int) -> list[str]:
        vector = self._embedder.embed_query(question)
        return list(self._memories.query(query_embeddings=[vector], n_results=k)["ids"][0])

    def close(self) -> None:
        self._client.close()


class MemPalace:
    """Runs under a Python of its own, as it needs other versions of our libraries."""

    name = "mempalace"

    def __init__(self, folder: Path, python: Path) -> None:
        # Importing Keepsake has turned telemetry off in this environment. Any settings of the
        # person's own palace are left behind.
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("MEMPAL", "CHROMA"))}
        self._worker = subprocess.Popen(
            [python, "-I", Path(__file__).with_name("mempalace_worker.py"), folder / "palace"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=inherited | {"MEMPALACE_CONFIG_DIR": str(folder / "settings")},
        )
        self.systems = {self.name: self.search}
        # Waits for it to start, which is no part of any insert.
        self.insert([])

    def insert(self, rows: Sequence[Row]) -> None:
        self._call("insert", {row["id"]: full_text(row) for row in rows})

    def search(self, question: str, k: int) -> list[str]:
        return list(self._call("search", question, k))

    def close(self) -> None:
        self._worker.communicate()

    def _call(self, *request: object) -> Any:
        assert self._worker.stdin and self._worker.stdout  # noqa: PT018
        print(json.dumps(request), file=self._worker.stdin, flush=True)
        if not (reply := self._worker.stdout.readline()):
            raise RuntimeError("MemPalace stopped. Its own error is shown above.")
        return json.loads(reply)
