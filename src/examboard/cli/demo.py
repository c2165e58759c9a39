"""`examboard demo`: the report of a recorded real study."""

import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from examboard.cli.printing import print_text
from examboard.errors import InputError


def demo(
    out: Annotated[Path | None, typer.Option(help="Write the report there, and open no browser.")] = None,
) -> None:
    """Open the report of a real study, in which five small models sat an exam that three of them wrote."""
    from examboard.files import write_text
    from examboard.gateway.embedded.weights import cache_folder
    from examboard.report.demo import recorded_study
    from examboard.report.page import render_run
    from examboard.report.text import summary

    if out and (out.is_dir() or out.suffix.lower() not in (".html", ".htm")):
        raise InputError(f"The report is an HTML file, so --out must be a name such as demo.html, not {out}.")
    study, page = recorded_study(), out or cache_folder() / "demo.html"
    write_text(page, render_run(study))
    tables = study.tables
    print_text(summary(tables["ensemble/leaderboard"], list(tables["ensemble/warnings"]["warning"]), page))
    if out is None:
        webbrowser.open(page.resolve().as_uri())
