"""Showing a memory's picture, and playing its recording."""
