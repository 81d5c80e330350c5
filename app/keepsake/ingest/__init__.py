"""The way in: files are read, their records stored and indexed, and their vectors computed."""
