"""One module for each capability: its brief, draft schema, validity check and grading rule."""
