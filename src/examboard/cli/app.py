"""The `examboard` command: its list of subcommands, and how errors reach the user."""

import atexit
import gc
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from examboard import telemetry
from examboard.cli.agreement import agreement
from examboard.cli.ask import ask
from examboard.cli.calibrate import calibrate
from examboard.cli.demo import demo
from examboard.cli.editions import diff, editions, release, renew, trace, verify
from examboard.cli.export import export
from examboard.cli.grade import grade
from examboard.cli.init import init
from examboard.cli.pipeline import check, run, schedule, stage
from examboard.cli.rank import rank
from examboard.cli.review import review
from examboard.errors import ExamboardError
from examboard.progress import note
from examboard.version import __version__

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)

_GROUPS: dict[str, list[Callable[..., None]]] = {
    "In a project": [init, check, run, schedule, review, export],
    "Editions": [release, renew, editions, trace, diff, verify],
    "With no project": [ask, grade, rank, agreement, calibrate, demo],
}
for _group, _commands in _GROUPS.items():
    for _command in _commands:
        app.command(rich_help_panel=_group)(_command)
app.command(hidden=True)(stage)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"examboard {__version__}")
        raise typer.Exit


@app.callback()
def examboard(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Language models write, sit and grade a fresh exam; their self-bias is measured and removed.

    Start with: examboard init my-exam --subject "school science"
    """


def main() -> None:
    telemetry.turn_off()
    # Imports make a million objects that live for ever, which the default thresholds go through again and again.
    gc.set_threshold(100_000, 20, 20)
    atexit.register(gc.freeze)
    try:
        app(prog_name="examboard")
    except ExamboardError as error:
        note(f"Error: {error}")
        sys.exit(error.exit_code)
    except OSError as error:
        note(f"Error: {error}\nCheck the folder's permissions and the disk's free space, then run again.")
        sys.exit(1)
