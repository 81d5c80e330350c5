"""From a message to a streamed reply that cites the memories it rests on."""
