"""The person's own OpenAI-compatible server, in place of the built-in chat model."""
