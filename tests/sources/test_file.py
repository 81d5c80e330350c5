import pytest

from keepsake.sources import in_memory
from keepsake.sources.file import MEGABYTE

SIZE = 20 * MEGABYTE


def fingerprint(opening, changed=None):
    content = bytearray(opening.ljust(SIZE, b"\0"))
    if changed:
        content[changed] = b"\1" * (changed.stop - changed.start)
    return in_memory("a", bytes(content)).fingerprint()


@pytest.mark.parametrize("opening", [b"RIFF\0\0\0\0WAVE", b"II*\0", b"%PDF-1.4"])
def test_one_byte_anywhere_tells_sounds_and_scans_apart(opening):
    spots = [None, *(slice(at, at + 1) for at in (5_000_001, 13_000_003, SIZE - 1))]
    assert len({fingerprint(opening, spot) for spot in spots}) == len(spots)


def test_long_videos_are_compared_from_end_to_end():
    spots = [None, slice(9 * MEGABYTE, 10 * MEGABYTE), slice(SIZE - 1, SIZE)]
    assert len({fingerprint(b"\0\0\0\x18ftypmp42", spot) for spot in spots}) == len(spots)
