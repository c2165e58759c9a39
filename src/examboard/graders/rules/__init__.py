"""Grading by rule: read the answer that a model committed to, then compare it with the label."""
