"""Graders give an answer its score: by rule, by a judge, or by the user's own function."""
