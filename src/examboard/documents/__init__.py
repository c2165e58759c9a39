"""The user's documents: reading them, cutting them into passages, and finding passages again."""
