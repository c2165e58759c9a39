"""Grading by rule with a kind's name, and no item."""

from examboard.kinds import KINDS


def grade_reply(kind, label, reply, *, choices=(), language=None):
    return KINDS[kind].grader.grade(label, reply, choices, language)


def read_answer(kind, reply, *, choices=(), language=None):
    return KINDS[kind].rule.read(reply, choices, language)


def same_answer(kind, first, second):
    return KINDS[kind].same_answer(first, second)
