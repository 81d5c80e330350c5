"""Serves one palace over pipes, a line of JSON each way. Runs under MemPalace's own Python."""

import json
import sys
from contextlib import redirect_stdout

from mempalace.miner import add_drawer  # type: ignore[import-not-found]
from mempalace.palace import get_collection  # type: ignore[import-not-found]
from mempalace.searcher import search_memories  # type: ignore[import-not-found]


class Palace:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._drawers = get_collection(folder)

    def insert(self, texts: dict[str, str]) -> None:
        """One drawer for each memory, with its id as the drawer's source."""
        for source_id, text in texts.items():
            add_drawer(self._drawers, "life", "general", text, source_id, 0, "benchmark")

    def search(self, question: str, k: int) -> list[str]:
        reply = search_memories(question, self._folder, n_results=k)
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return [hit["source_path"] for hit in reply["results"]]


def main() -> None:
    replies = sys.stdout
    # Whatever the library prints must not end up among the replies.
    with redirect_stdout(sys.stderr):
        palace = Palace(sys.argv[1])
        for line in sys.stdin:
            method, *arguments = json.loads(line)
            print(json.dumps(getattr(palace, method)(*arguments)), file=replies, flush=True)


if __name__ == "__main__":
    main()
