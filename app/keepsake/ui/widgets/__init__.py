"""Building blocks that know nothing of the vault, and show any text as plain text."""
