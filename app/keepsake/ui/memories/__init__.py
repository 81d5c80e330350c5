"""The Memories screen."""
