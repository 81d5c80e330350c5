"""Memory audits: all that the vault holds, in a file that the person can read and check."""
