"""Sets Keepsake up from a checkout. Runs before anything is installed: standard library only."""
