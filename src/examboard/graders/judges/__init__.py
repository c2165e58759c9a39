"""Graders that ask a model. One method a file, each prompt beside its parser."""
