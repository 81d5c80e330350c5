"""Opening the file that a memory's pictures or sound are in."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from keepsake import sources
from keepsake.errors import OriginalMissing
from keepsake.records import Memory


@contextmanager
def opened(
    memory: Memory, fingerprint: str | None, content: bytes | None
) -> Iterator[sources.File]:
    if content == b"":
        raise OriginalMissing(
            f"It is an attachment in {memory.source}; only its thumbnail is kept."
        )
    if content is not None:
        yield sources.in_memory(memory.title or "", content)
        return
    if memory.source is None or fingerprint is None:
        raise OriginalMissing("This memory has no picture or recording of its own.")
    path = Path(memory.source)
    try:
        with sources.opened(path) as file:
            # A camera gives the same name to another picture once its card has been emptied.
            if file.fingerprint() != fingerprint:
                raise OriginalMissing(f"{path} is not the file that this memory was made from.")
            yield file
    except Exception as error:
        if sources.exists(path):
            raise
        raise OriginalMissing(f"{path} has been moved, or is on a drive that is away.") from error
