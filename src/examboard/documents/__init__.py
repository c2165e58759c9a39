"""Read the user's documents, cut them into passages, and search the passages."""
