"""Files in, records out: `walk` finds the files, and `read` streams what each one holds."""

from keepsake.sources.file import UNSUPPORTED
from keepsake.sources.folders import walk
from keepsake.sources.readers import read

__all__ = ["UNSUPPORTED", "read", "walk"]
