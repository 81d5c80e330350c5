"""Upkeep: running it, its schedule, and reviewing what it did."""
