"""Errors that a user can act on. The command line prints their message and no traceback."""


class ExamboardError(Exception):
    """The work could not be done. The message gives the cause, then the remedy."""

    exit_code = 1


class InputError(ExamboardError):
    """A setting, an argument or a user's file is wrong."""

    exit_code = 2
