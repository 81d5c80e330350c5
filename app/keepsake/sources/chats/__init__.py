"""Chat exports, one record to a message."""
