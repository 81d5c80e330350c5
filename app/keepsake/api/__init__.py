"""The groups of `keepsake.Vault`'s API, such as `vault.memories`."""
