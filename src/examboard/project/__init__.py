"""A user's project folder: its scaffolding and the tools that run in it."""
