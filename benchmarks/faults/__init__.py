"""Killing Keepsake at random points, and looking at what is left."""
