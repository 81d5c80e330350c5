"""Says what to do about Office files in the container of Office 97, which Keepsake cannot read."""

from collections.abc import Iterator

from keepsake.records import Problem, Record
from keepsake.sources.documents.word import MAX_WORD_BYTES
from keepsake.sources.file import UNSUPPORTED, File, LeftOut, Unreadable

_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
# By the name of a stream in the container. Today's Office still uses it for files with a password.
_ADVICE = {
    "EncryptedPackage": (
        "The file is locked with a password. "
        "Open it in Office, save a copy without one, and import that."
    ),
    "__properties_version1.0": "This is an Outlook item. Save it as .eml or PDF and import that.",
    "PowerPoint Document": "This is a PowerPoint file. Save it as PDF and import that.",
    "WordDocument": "This is Word's old .doc format. Save it as .docx or PDF and import that.",
    "Workbook": "This is an Excel workbook. Save each sheet as CSV UTF-8 and import that.",
}


def recognises(file: File) -> bool:
    return file.head.startswith(_SIGNATURE)


def read(file: File) -> Iterator[Record | Problem]:
    data = file.stream.read(MAX_WORD_BYTES)
    for stream, advice in _ADVICE.items():
        if f"{stream}\0".encode("utf-16-le") in data:
            raise Unreadable(advice)
    raise LeftOut(UNSUPPORTED)
