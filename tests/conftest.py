import os

import pytest
from hypothesis import settings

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
