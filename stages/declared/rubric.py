"""The stage that sets the judges' criteria."""

from .stage import Stage

RUBRIC = Stage("rubric", "Set the rubric for open items", writes=("rubric",), settings=("aspects",), makes_calls=False)
