"""Photos, videos and sound recordings. The readers are `photo`, `recording` and `companions`."""
