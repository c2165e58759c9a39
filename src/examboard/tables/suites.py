"""Each table's Great Expectations suite, built from its declaration, and the running of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import pandas as pd

from examboard import telemetry
from examboard.tables.spec import Column, Frames, Table

ROWS_NAMED = 5
_REQUIRED = "required columns"


@dataclass(frozen=True)
class _Check:
    expectation: str
    arguments: dict[str, Any]
    problem: str


def _suite(table: Table, frame: pd.DataFrame, related: Frames) -> Iterator[_Check]:
    if table.empty_means:
        yield _Check("ExpectTableRowCountToBeBetween", {"min_value": 1}, f"it is empty: {table.empty_means}")
    if table.row_count:
        expected = table.row_count(frame, related)
        problem = f"it has {len(frame):,} rows, but {' and '.join(table.related)} call for {expected:,}"
        yield _Check("ExpectTableRowCountToEqual", {"value": expected}, problem)
    # pandas gives the columns of an empty table no usable types.
    if frame.empty:
        return
    yield _Check("ExpectColumnValuesToBeUnique", {"column": "key"}, f"duplicate {' and '.join(table.key)}")
    # An expectation takes 10 ms on the smallest table, so all the required columns share one.
    null = [name for name in _required(table) if frame[name].hasnans]
    yield _Check("ExpectColumnValuesToNotBeNull", {"column": _REQUIRED}, f"{' or '.join(null)} is null")
    for column in (column for column in table.columns if frame[column.name].notna().any()):
        name = {"column": column.name}
        if column.among:
            allowed = [str(value) for value in column.among]
            problem = f"{column.name} is not one of {', '.join(allowed)}"
            yield _Check("ExpectColumnValuesToBeInSet", name | {"value_set": allowed}, problem)
        if column.between:
            bounds = dict(zip(("min_value", "max_value"), column.between, strict=True))
            yield _Check("ExpectColumnValuesToBeBetween", name | bounds, f"{column.name} is out of range")
        if column.refers_to:
            yield _is_true(_reference(column), f"unknown {column.name}, not in {column.refers_to}")
    for rule in table.rules:
        yield _is_true(rule.name, rule.otherwise)


def _is_true(derived_column: str, problem: str) -> _Check:
    return _Check("ExpectColumnValuesToBeInSet", {"column": derived_column, "value_set": [True]}, problem)


def _reference(column: Column) -> str:
    return f"{column.name} is in {column.refers_to}"


def validate(table: Table, frame: pd.DataFrame, related: Frames) -> tuple[dict[str, Any], list[str]]:
    """The result as JSON, the same on every run, and a line for each problem."""
    if not (checks := list(_suite(table, frame, related))):
        return {"suite_name": table.name, "success": True, "results": []}, []
    gx, whole_frame = great_expectations()
    expectations = [
        getattr(gx.expectations, check.expectation)(**check.arguments, meta={"position": position})
        for position, check in enumerate(checks)
    ]
    batch = whole_frame.get_batch({"dataframe": _with_derived_columns(table, frame, related)})
    outcome = batch.validate(gx.ExpectationSuite(table.name, expectations=expectations), result_format="SUMMARY")
    results = sorted(outcome.results, key=lambda result: result.expectation_config.meta["position"])
    kept, problems = [], []
    for check, result in zip(checks, results, strict=True):
        counts = {key: value for key, value in result.result.items() if key.endswith(("_count", "_value"))}
        config = {"type": result.expectation_config.type, "kwargs": check.arguments}
        kept.append({"success": bool(result.success), "expectation_config": config, "result": counts})
        if not result.success:
            problems.append(check.problem + _rows_named(table, frame, result.result))
    return {"suite_name": table.name, "success": not problems, "results": kept}, problems


def _with_derived_columns(table: Table, frame: pd.DataFrame, related: Frames) -> pd.DataFrame:
    if frame.empty:
        return frame
    key = frame.groupby(list(table.key), dropna=False, sort=False).ngroup()
    whole = key.where(frame[_required(table)].notna().all(axis="columns"))
    # As a value set, 10,000 ids would be copied and hashed for seconds.
    known = {
        _reference(column): _is_known(frame[column.name], related[column.refers_to][column.name])
        for column in table.columns
        if column.refers_to
    }
    holds = {rule.name: rule.holds(frame, related) for rule in table.rules}
    return frame.assign(key=key, **{_REQUIRED: whole}, **known, **holds)


def _is_known(ids: "pd.Series[str]", known: "pd.Series[str]") -> "pd.Series[bool]":
    # On Arrow's strings, `isin` goes through Python value by value.
    return ids.isna() | ids.astype(object).isin(known.astype(object))


def _required(table: Table) -> list[str]:
    return [column.name for column in table.columns if not column.optional]


def _rows_named(table: Table, frame: pd.DataFrame, result: dict[str, Any]) -> str:
    positions = result.get("partial_unexpected_index_list", [])[:ROWS_NAMED]
    if not positions:
        return ""
    named = [
        f"row {row + 1} ({', '.join(f'{name} {frame.at[row, name]!s}' for name in table.key)})" for row in positions
    ]
    more = result["unexpected_count"] - len(named)
    return f": {', '.join(named)}" + (f" and {more:,} more" if more else "")


@cache
def great_expectations() -> tuple[Any, Any]:
    """The import takes seconds, so it waits until there is something new to check."""
    telemetry.turn_off()
    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig
    from great_expectations.execution_engine import pandas_execution_engine

    # Its fingerprint of the frame costs more than the checks, and the file's hash does that job.
    pandas_execution_engine.HASH_THRESHOLD = 0
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("examboard").add_dataframe_asset("table")
    return gx, asset.add_batch_definition_whole_dataframe("whole")
