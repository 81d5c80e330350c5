"""Each reader beside its bare parsing library."""
