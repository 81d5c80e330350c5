"""The Topics screen."""
