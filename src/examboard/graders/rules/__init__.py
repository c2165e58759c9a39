"""Grading by rule: read the answer a model committed to, then compare it with the label."""

from examboard.graders.rules.grade import Grade, grade_reply, read_answer, read_number, same_answer

__all__ = ["Grade", "grade_reply", "read_answer", "read_number", "same_answer"]
