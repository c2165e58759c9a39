"""A table's checks, in pandas. Great Expectations takes two thirds of the time of a small run.

It still runs on the `finished` project, under DVC, on any table that fails here, and in tests marked `real_checks`.
"""

from examboard.tables import suites

HOLDS = {
    "ExpectTableRowCountToBeBetween": lambda frame, min_value: len(frame) >= min_value,
    "ExpectTableRowCountToEqual": lambda frame, value: len(frame) == value,
    "ExpectColumnValuesToBeUnique": lambda frame, column: frame[column].is_unique,
    "ExpectColumnValuesToNotBeNull": lambda frame, column: not frame[column].hasnans,
    "ExpectColumnValuesToBeInSet": lambda frame, column, value_set: frame[column].dropna().isin(value_set).all(),
    "ExpectColumnValuesToBeBetween": lambda frame, column, min_value, max_value: (
        frame[column].dropna().clip(min_value, max_value).equals(frame[column].dropna())
    ),
}


def validate(table, frame, related):
    checks, derived = list(suites._suite(table, frame, related)), suites._with_derived_columns(table, frame, related)
    if not all(HOLDS[check.expectation](derived, **check.arguments) for check in checks):
        return suites.validate(table, frame, related)
    return {"suite_name": table.name, "success": True, "results": [{"success": True}] * len(checks)}, []
