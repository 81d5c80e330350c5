"""CSV and TSV files."""

from keepsake.sources.documents.table.reader import read, recognises

__all__ = ["read", "recognises"]
