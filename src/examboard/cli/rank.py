"""`examboard rank`: a leaderboard and self-bias from any table of results."""

from pathlib import Path
from typing import Annotated

import typer

from examboard.cli.printing import AsJson, print_json, print_text
from examboard.errors import InputError
from examboard.progress import note
from examboard.vocabulary import Method


def rank(
    file: Annotated[Path, typer.Argument(help="Scores or verdicts: a table, or logs of Inspect AI or lm-eval.")],
    families: Annotated[Path | None, typer.Option(metavar="FILE", help="A table of `model, family`.")] = None,
    method: Annotated[
        Method, typer.Option(help="`corrected` removes self-bias, `silencer` reweights, `uniform` is the plain mean.")
    ] = Method.CORRECTED,
    baseline: Annotated[
        str | None, typer.Option(metavar="MODEL", help="For verdicts: give win rates against this model.")
    ] = None,
    control_style: Annotated[
        bool, typer.Option("--control-style", help="Take out the judges' liking for length and markdown.")
    ] = False,
    reference: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The same models' scores on a benchmark that people wrote.")
    ] = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the HTML report there.")] = None,
    as_json: AsJson = False,
) -> None:
    """Rank models from their scores or verdicts, with self-bias measured and removed."""
    from examboard.analysis import ranking
    from examboard.analysis.reference import compare, separability
    from examboard.readers.results import read_families, read_results
    from examboard.report.text import ranking_text

    if report and (report.is_dir() or report.suffix.lower() not in (".html", ".htm")):
        raise InputError(f"The report is an HTML file, so --report must be a name such as report.html, not {report}.")
    reading = read_results(file)
    note(reading.account("verdicts" if "winner" in reading.frame else "scores"))
    related = ranking.families_for(reading.frame, read_families(families).frame) if families else {}
    found = ranking.rank(reading.frame, related, ranking.Options(method, baseline, control_style))
    compared = compare(found, reading.frame, read_results(reference).frame, related) if reference else None
    warnings = [*found.warnings, *(compared.warnings if compared else ())]
    if report:
        from examboard.report.page import write_ranking

        write_ranking(report, file.name, found, compared, reading.frame, related)
        note(f"Wrote {report}")
    if not as_json:
        print_text(ranking_text(found, compared, warnings))
        return
    result = {
        "models": found.leaderboard,
        "pairs": found.pairs,
        "self_bias": found.bias,
        "weights": dict(zip(found.weights["generator"], found.weights["weight"], strict=True)),
        "warnings": warnings,
        "judges": found.judges,
        "robustness": found.robustness,
        "breakdown": found.breakdown,
        "more_items": found.more_items,
        "separability": separability(found.leaderboard),
    }
    tables = {"measures": compared.measures, "banks": compared.banks, "models": compared.models} if compared else None
    print_json(result | {"reference": tables})
