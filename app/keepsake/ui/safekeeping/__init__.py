"""Backups, exports, and checking the vault."""
