"""SQLite holds the truth; Chroma is an index of it. Query functions take an open connection."""
