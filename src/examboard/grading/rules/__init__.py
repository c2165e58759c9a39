"""Grading by rule: read the answer that a model committed to, and compare it with the label."""
