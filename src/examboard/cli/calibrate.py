"""`examboard calibrate`: AutoCalibrate on any file of ratings, with no project."""

from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from examboard.cli.options import CACHE, ApiKeyEnv, BaseUrls, Cache, Concurrency
from examboard.cli.printing import AsJson, print_json, print_text
from examboard.errors import ExamboardError, InputError
from examboard.files import write_text
from examboard.progress import note, plural


def calibrate(
    ratings: Annotated[Path, typer.Argument(help="A table of answers with a person's ratings.")],
    model: Annotated[list[str], typer.Option(metavar="ID", help="A judge's id. Repeat it for each judge.")],
    base_url: BaseUrls = None,
    aspect: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A column to calibrate. Repeatable.", show_default="all")
    ] = None,
    scale: Annotated[
        str | None, typer.Option(metavar="LOW-HIGH", help="The ratings' scale.", show_default="from the ratings")
    ] = None,
    drafts: Annotated[int, typer.Option(min=1, max=1000, help="How many criteria to draft for each aspect.")] = 60,
    out: Annotated[Path | None, typer.Option(help="The criteria file to write.", show_default="criteria.yaml")] = None,
    api_key_env: ApiKeyEnv = None,
    concurrency: Concurrency = None,
    cache: Cache = CACHE,
    as_json: AsJson = False,
) -> None:
    """Find criteria under which a judge agrees with a person's ratings. Run it again to resume."""
    from examboard.evaluation.standalone import open_gateway
    from examboard.graders.judges.autocalibrate import calibrate_rubric, summary
    from examboard.graders.judges.autocalibrate.from_file import aspects_to_calibrate
    from examboard.interop.criteria import criteria_text
    from examboard.readers.ratings import read_ratings
    from examboard.settings.from_options import settings_from_options

    if out and (out.is_dir() or out.suffix.lower() not in (".yaml", ".yml")):
        raise InputError(f"The criteria are written as YAML, so --out must be a file such as criteria.yaml, not {out}.")
    judges = settings_from_options(model, base_url or [], api_key_env, concurrency)
    reading = read_ratings(ratings)
    note(reading.account("rows of ratings"))
    planned = aspects_to_calibrate(reading.frame, ratings, aspect or [], scale)
    for start, gold in planned:
        note("\n".join(summary.plan(start, gold)))
    rubric, outcomes = [start for start, _ in planned], []
    with open_gateway(judges, cache, concurrency) as gateway:
        for judge, settings in judges.models.items():
            for start, gold in planned:
                improved, (outcome,) = calibrate_rubric(
                    gateway, judge, [start], {start.aspect: gold}, drafts=drafts, brief=settings.embedded
                )
                if not outcome.graded:
                    raise ExamboardError(
                        f"{judge} cannot be calibrated on {start.aspect}: {outcome.reason}.\n"
                        f"It must reply in JSON with a whole number from {start.low} to {start.high}. Try another."
                    )
                rubric += improved
                outcomes.append(outcome)
        note(f"Made {plural(gateway.calls_made, 'call')}, and found {gateway.calls_recalled:,} in {cache}.")
    text = criteria_text(rubric, outcomes)
    out = out or _free_name(text)
    write_text(out, text)
    if as_json:
        print_json([vars(outcome) for outcome in outcomes])
    else:
        print_text("\n".join(map(summary.result, outcomes)))
    note(f"Wrote {out}")


def _free_name(text: str) -> Path:
    """A name that no other criteria have. An earlier file may have been edited, so it is never replaced."""
    names = (Path(f"criteria-{number}.yaml" if number > 1 else "criteria.yaml") for number in count(1))
    return next(path for path in names if not path.exists() or (path.is_file() and path.read_bytes() == text.encode()))
