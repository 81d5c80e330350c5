"""The child process that runs Chroma, so that a crash in it costs nothing but an index.

It is given passage ids and vectors, never text. Requests and replies are pickles on its pipes.
"""

import os
import pickle
import sys
import threading
from queue import SimpleQueue
from typing import Any

import numpy as np

from keepsake.store.vectors import Floats, Ids

Request = tuple[str, tuple[Any, ...]]


class Server:
    def __init__(self, folder: str | None) -> None:
        # This takes seconds, in which the parent's death must already be noticed.
        import chromadb
        from chromadb.config import Settings

        # Without `_env_file`, a .env file in the working folder could point Chroma at a server.
        settings = Settings(anonymized_telemetry=False, _env_file=None)
        self._client = (
            chromadb.PersistentClient(folder, settings)
            if folder
            else chromadb.EphemeralClient(settings)
        )
        self._passages = self._client.get_or_create_collection(
            "passages",
            embedding_function=None,
            configuration={"hnsw": {"space": "ip", "ef_search": 200}},
        )

    def count(self) -> int:
        return int(self._passages.count())

    def add(self, passages: Ids, vectors: Floats) -> None:
        self._passages.upsert(ids=[str(passage) for passage in passages], embeddings=vectors)

    def holds(self, passages: Ids, vectors: Floats) -> bool:
        ids = [str(passage) for passage in passages]
        found = self._passages.get(ids, include=["embeddings"])
        held = dict(zip(found["ids"], found["embeddings"], strict=True))
        return all(map(np.array_equal, map(held.get, ids), vectors))  # type: ignore[arg-type]

    def nearest(self, query: Floats, count: int) -> Ids:
        found = self._passages.query(query_embeddings=[query], n_results=count, include=[])
        return np.array(found["ids"][0], np.int64)

    def close(self) -> None:
        self._client.close()


def _listen(requests: SimpleQueue[Request]) -> None:
    """The pipe closes when the parent dies. Another process may then take the files at once."""
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(1)


def main() -> None:
    os.umask(0o077)
    # Whatever a library prints must not end up among the replies.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    requests = SimpleQueue[Request]()
    threading.Thread(target=_listen, args=[requests]).start()
    try:
        server = Server(sys.argv[1] if len(sys.argv) > 1 else None)
        while True:
            method, arguments = requests.get()
            pickle.dump(getattr(server, method)(*arguments), replies)
            replies.flush()
    finally:
        # An ordinary exit would wait for the listener.
        os._exit(1)


if __name__ == "__main__":
    main()
