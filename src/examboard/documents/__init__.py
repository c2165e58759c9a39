"""The user's documents: their text, passages and quotations."""
