import pytest

from keepsake.store.chroma import ChromaIndex


@pytest.fixture(autouse=True)
def no_chroma_unless_marked(request, monkeypatch):
    """These tests open vaults of their own, besides the fixture's."""
    if not request.node.get_closest_marker("chroma"):
        monkeypatch.setattr(ChromaIndex, "catch_up", lambda *_: False)
