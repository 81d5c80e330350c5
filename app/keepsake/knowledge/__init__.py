"""Facts: what a sentence claims, and what all the claims about one thing add up to."""
