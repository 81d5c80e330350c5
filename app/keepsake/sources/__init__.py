"""Files in, records out: `walk` finds the files, and `read` streams what each one holds."""

from keepsake.sources.file import UNSUPPORTED, File, Unreadable, in_memory
from keepsake.sources.folders import Entry, walk
from keepsake.sources.locating import exists
from keepsake.sources.opening import opened
from keepsake.sources.readers import pictures, read, sound

__all__ = [
    "UNSUPPORTED",
    "Entry",
    "File",
    "Unreadable",
    "exists",
    "in_memory",
    "opened",
    "pictures",
    "read",
    "sound",
    "walk",
]
