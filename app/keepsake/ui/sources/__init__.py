"""Importing, and the Sources screen."""
