"""About me: the facts that Keepsake holds, and the person's say in them."""
