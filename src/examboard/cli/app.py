"""The `examboard` command: its list of subcommands, and how errors reach the user."""

import sys

import typer

from examboard.errors import ExamboardError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def examboard() -> None:
    """Language models write, sit and grade a fresh exam; their self-bias is measured and removed."""


def main() -> None:
    try:
        app()
    except ExamboardError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
