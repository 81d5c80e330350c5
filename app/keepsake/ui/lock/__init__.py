"""The passphrase: asking for it, setting it, and noticing that nobody is there."""
