"""From a question to the memories that answer it: understand, gather candidates, rank."""
