"""How right the facts are, and what upkeep costs."""
