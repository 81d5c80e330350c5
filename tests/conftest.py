import json
import os

import pytest
from hypothesis import settings

from keepsake import Vault
from keepsake.models import Models
from tests.fakes import FakeModels

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

TEST_CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(autouse=True)
def own_environment(tmp_path, monkeypatch):
    """No test touches the person's vault or loads their chat model. Downloads are shared."""
    monkeypatch.setenv("KEEPSAKE_VAULT", str(tmp_path / "vault"))
    monkeypatch.setenv("KEEPSAKE_CHAT_MODEL", TEST_CHAT_MODEL)
    monkeypatch.delenv("KEEPSAKE_PASSPHRASE", raising=False)


@pytest.fixture
def vault(tmp_path, request):
    """An empty vault with fake models. Chroma takes seconds to start, so it runs on request."""
    with Vault(models=FakeModels(tmp_path / "models")) as vault:
        if not request.node.get_closest_marker("chroma"):
            vault._core.chroma.catch_up = lambda job: False
        yield vault


@pytest.fixture(scope="session")
def real_models():
    models = Models()
    yield models
    models.close()


@pytest.fixture
def real_vault(real_models):
    with Vault(models=real_models) as vault:
        yield vault


@pytest.fixture
def jsonl(tmp_path):
    """Writes records, or bare texts, to an import file."""

    def write(*records, name="memories.jsonl"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        rows = ({"text": record} if isinstance(record, str) else record for record in records)
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        return path

    return write
