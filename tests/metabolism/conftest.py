import pytest

from tests.metabolism.lives import KNOWN


@pytest.fixture
def vault(vault):
    vault.models.language_model.knows = KNOWN
    return vault


@pytest.fixture
def model(vault):
    return vault.models.language_model
