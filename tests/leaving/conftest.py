from contextlib import ExitStack

import pytest

from tests.fixtures import life


@pytest.fixture
def lived(vault, tmp_path):
    life.live(vault, tmp_path / "originals")
    return vault


@pytest.fixture
def other(tmp_path):
    """Opens another vault by name, until the test ends."""
    with ExitStack() as stack:
        yield lambda name, passphrase=None: stack.enter_context(
            life.opened(tmp_path / name, passphrase)
        )
