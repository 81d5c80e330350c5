"""How fast Keepsake is, each time against the barest way of doing the same work."""
