"""ElasticMem's budget: how much of each retrieved memory the chat model gets to read."""
