"""What the stages stand on: their declarations, their runner, their digests, and a project's state."""
