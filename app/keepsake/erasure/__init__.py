"""Erasing: choosing what goes, deleting it with all that is derived, and scrubbing the files."""
