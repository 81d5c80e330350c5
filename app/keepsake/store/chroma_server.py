"""The child process that runs Chroma, so that a crash in it costs nothing but an index.

It is given passage ids and vectors, never text. Requests and replies are pickles on its pipes.
"""

import os
import pickle
import sys
from contextlib import suppress

import chromadb
import numpy as np
from chromadb.config import Settings

from keepsake.store.vectors import Floats, Ids


class Server:
    def __init__(self, folder: str | None) -> None:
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

    def nearest(self, query: Floats, count: int) -> Ids:
        found = self._passages.query(query_embeddings=[query], n_results=count, include=[])
        return np.array(found["ids"][0], np.int64)

    def close(self) -> None:
        self._client.close()


def main() -> None:
    os.umask(0o077)
    # Whatever a library prints must not end up among the replies.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    server = Server(sys.argv[1] if len(sys.argv) > 1 else None)
    with suppress(EOFError):
        while True:
            method, arguments = pickle.load(sys.stdin.buffer)
            pickle.dump(getattr(server, method)(*arguments), replies)
            replies.flush()
    server.close()


if __name__ == "__main__":
    main()
