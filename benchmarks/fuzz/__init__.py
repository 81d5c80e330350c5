"""Seeded fuzzing of the parsers that Keepsake has of its own."""
