"""Plain text files, each one note."""

from collections.abc import Iterator

from keepsake.records import Problem, Record
from keepsake.sources.file import File
from keepsake.sources.notes import dated, plain_note


def recognises(file: File) -> bool:
    return file.suffix in {".txt", ".text"}


def read(file: File) -> Iterator[Record | Problem]:
    return dated(plain_note(file), file)
