"""`examboard review`: a sheet of what is most worth a person's time."""

from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from examboard.errors import InputError
from examboard.progress import note, plural


def review(
    labels: Annotated[int, typer.Option(metavar="N", min=0, help="Labels to check, the most doubtful first.")] = 30,
    answers: Annotated[int, typer.Option(metavar="N", min=0, help="Open answers to rate.")] = 80,
    out: Annotated[
        Path | None, typer.Option(help="The sheet to write, XLSX or CSV.", show_default="review/sheet-1.xlsx")
    ] = None,
) -> None:
    """Write a sheet of labels to check and answers to rate. Fill in what you can, and run the pipeline again."""
    from examboard.analysis.review import sheet
    from examboard.graders.judges.rubric import Aspect, scored_aspects
    from examboard.interop import Destination, write_table
    from examboard.readers.review import read_corrections, read_sheet_ratings
    from examboard.settings.loading import load_settings
    from examboard.tables import parquet
    from examboard.tables.catalogue import TABLES

    project = Path.cwd()
    folder = Path(load_settings(project).review)
    if not (project / TABLES["ensemble/item_analysis"].path).exists():
        raise InputError("There are no results to review yet. Run `examboard run` first.")
    path = out or next(folder / f"sheet-{n}.xlsx" for n in count(1) if not any(folder.glob(f"sheet-{n}.*")))
    if path.exists():
        raise InputError(f"{path} exists, and may hold a person's work. Choose another --out.")
    destination = Destination.of(path)
    names = ("labels/items", "answers/answers", "scores/scores", "ensemble/item_analysis")
    tables = {name: parquet.read_frame(TABLES[name], project) for name in names}
    rubric = [Aspect(**row) for row in parquet.read(TABLES["rubric/rubric"], project).to_pylist() if not row["judge"]]
    scales = {each.aspect: (each.low, each.high) for each in scored_aspects(rubric)}
    done = {*read_corrections(folder), *(rating.answer_id for rating in read_sheet_ratings(folder, scales))}
    rows = sheet(tables, scales, done, labels, answers)
    if rows.empty:
        print("Nothing is left to review.")
        return
    write_table(rows, destination)
    to_rate = int(rows["answer_id"].notna().sum())
    print(
        f"Wrote {path}, with {plural(len(rows) - to_rate, 'label')} to check and {plural(to_rate, 'answer')} to rate."
    )
    note(f"Rows may be left blank. Save it in {folder}/, then run `examboard run`.")
