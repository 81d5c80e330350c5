import pytest

from keepsake.sources import read


@pytest.fixture(scope="session")
def read_file(tmp_path_factory):
    """Write a file and return everything that is read from it."""
    folder = tmp_path_factory.mktemp("sources")

    def write_and_read(name, content):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read(path))

    return write_and_read
