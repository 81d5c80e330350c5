"""`vault.media`: a memory's thumbnail, picture and recording."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from keepsake import sources
from keepsake.errors import KeepsakeError
from keepsake.ingest import originals, writing
from keepsake.sources.file import problem
from keepsake.store import media, memories
from keepsake.store.database import Database


class Originals:
    def __init__(self, database: Database) -> None:
        self._database = database

    def thumbnails(self, ids: str | Iterable[str]) -> dict[str, bytes]:
        """A small upright JPEG for each of the memories that has one. They are in the vault."""
        with self._database.read() as sql:
            return media.thumbnails(sql, writing.one_or_many(ids))

    def picture(self, memory_id: str) -> bytes | None:
        """An upright JPEG that fills a screen, made from the original."""
        with self._file(memory_id) as file:
            for _, picture in sources.pictures(file):
                picture.save(jpeg := BytesIO(), "JPEG", quality=90)
                return jpeg.getvalue()
        return None

    @contextmanager
    def open(self, memory_id: str) -> Iterator[BinaryIO]:
        """The original's bytes, also from inside an archive."""
        with self._file(memory_id) as file:
            yield file.stream

    @contextmanager
    def _file(self, memory_id: str) -> Iterator[sources.File]:
        with self._database.read() as sql:
            number = memories.number_of(sql, memory_id)
            memory, kept = memories.get(sql, number), media.kept(sql, number)
        try:
            with originals.opened(memory, *kept) as file:
                yield file
        except (OSError, sources.Unreadable) as error:
            raise KeepsakeError(str(problem(Path(memory.source or ""), error))) from error
