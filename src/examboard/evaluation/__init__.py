"""The one path that sits and grades an item, for projects, editions, `ask` and `grade`."""
