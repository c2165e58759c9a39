"""The migrations of every table that holds items."""

import json

import pyarrow as pa

from examboard.records import compact_json


def _constraints_into_spec(items: pa.Table) -> pa.Table:
    """Version 2 keeps a kind's own fields in `spec`. Before it, `constraints` was the only one."""
    if "spec" in items.column_names or "constraints" not in items.column_names:
        return items
    texts, specs = [], []
    for text in items["constraints"].to_pylist():
        try:
            constraints = json.loads(text or "")
        except ValueError:
            constraints = None
        texts.append(compact_json(constraints) if constraints else text)
        specs.append(compact_json({"constraints": constraints}) if constraints else None)
    items = items.drop_columns("constraints").append_column("constraints", pa.array(texts, pa.string()))
    return items.append_column("spec", pa.array(specs, pa.string()))


ITEM_MIGRATIONS = (_constraints_into_spec,)
