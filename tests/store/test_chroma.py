import pytest

from keepsake import Job
from keepsake.recall import search
from keepsake.store import vectors
from keepsake.store.chroma import ChromaIndex

TEXTS = [f"a{number} b{number} c{number}" for number in range(120)] + ["the walrus recipe"]

pytestmark = pytest.mark.chroma


@pytest.fixture
def index(vault, jsonl):
    vault.import_paths(jsonl(*TEXTS))
    index = ChromaIndex(vault._database)
    yield index
    index.close()


def nearest(vault, index, text="walrus recipe"):
    with vault._database.read() as sql:
        found = index.nearest(sql, vault.models.embedder().embed_query(text), 1)
    return None if found is None else found.tolist()


def test_it_persists_holds_no_text_and_covers_newer_vectors(vault, index):
    steps = []
    assert index.catch_up(Job(steps.append))
    assert steps == []
    assert nearest(vault, index) == [len(TEXTS)]
    vault.remember("a newer thought")
    vault.search("thought")
    assert nearest(vault, index) == [len(TEXTS), len(TEXTS) + 1]
    files = [path for path in (vault.folder / "index").rglob("*") if path.is_file()]
    assert not any(b"walrus" in path.read_bytes() for path in files)


def test_only_one_holder_runs_it_and_the_other_still_searches(vault, index):
    assert index.catch_up(Job())
    assert not ChromaIndex(vault._database).catch_up(Job())
    assert vault.search("walrus")[0].passage == "the walrus recipe"


def test_it_is_rebuilt_after_its_process_dies(vault, index):
    index.catch_up(Job())
    index._child.end()
    assert nearest(vault, index) is None
    assert index.catch_up(Job())
    assert nearest(vault, index) == [len(TEXTS)]


def test_it_is_rebuilt_from_sqlite_when_its_files_are_damaged(vault, index):
    for path in (vault.folder / "index").rglob("*"):
        if path.is_file() and path.name != "state.json":
            path.write_bytes(b"\xff" * 200)
    assert index.catch_up(Job())
    assert nearest(vault, index) == [len(TEXTS)]


def test_search_through_it_agrees_with_exact_search_and_skips_the_trash(vault, index, monkeypatch):
    exact = vault.search("walrus recipe")
    monkeypatch.setattr(search, "_EXACT_UP_TO", 0)
    monkeypatch.setattr(vectors.ExactIndex, "nearest", None)
    vault.keep_index()
    vault.index()
    assert vault.search("walrus recipe")[0] == exact[0]
    vault.memories.trash(exact[0].memory.id)
    assert exact[0].memory.id not in [hit.memory.id for hit in vault.search("walrus recipe")]
