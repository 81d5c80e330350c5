"""Zip archives, entered like folders. Nothing is ever extracted to disk."""

from keepsake.sources.archives.archive import Archive, archive_in, unpacked, unpacked_members
from keepsake.sources.archives.limits import Allowance

__all__ = ["Allowance", "Archive", "archive_in", "unpacked", "unpacked_members"]
