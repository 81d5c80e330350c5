"""The memory audit: choosing what goes into one, exporting it and verifying it."""
