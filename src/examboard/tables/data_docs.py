"""Great Expectations' Data Docs, built from the check results that a run kept."""

import json
from pathlib import Path

from examboard.errors import InputError
from examboard.tables.suites import great_expectations


def build_data_docs(project: Path, folder: Path) -> Path:
    """Returns the index page."""
    kept = sorted(project.glob("data/*/checks.json"))
    if not kept:
        raise InputError("This project has no check results yet. Run `examboard run` first.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder. Choose another --out.")
    gx, _ = great_expectations()
    identifiers, context = gx.data_context.types.resource_identifiers, gx.get_context(mode="ephemeral")
    for name in context.get_site_names():
        context.delete_data_docs_site(name)
    store = {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(folder.resolve())}
    site = {"class_name": "SiteBuilder", "site_index_builder": {"class_name": "DefaultSiteIndexBuilder"}}
    context.add_data_docs_site("run", site | {"store_backend": store, "show_how_to_buttons": False})
    for path in kept:
        run = gx.core.RunIdentifier(run_name=path.parent.name)
        for table, found in json.loads(path.read_bytes())["tables"].items():
            suite, count, passed = (
                table.replace("/", "."),
                len(found["results"]),
                sum(r["success"] for r in found["results"]),
            )
            statistics = {"evaluated_expectations": count, "successful_expectations": passed}
            statistics |= {
                "unsuccessful_expectations": count - passed,
                "success_percent": 100 * passed / count if count else None,
            }
            meta = {"run_id": run.to_json_dict(), "active_batch_definition": {"data_asset_name": table}}
            result = gx.core.expectation_validation_result.expectationSuiteValidationResultSchema.load(
                found | {"suite_name": suite, "statistics": statistics, "meta": meta}
            )
            key = identifiers.ValidationResultIdentifier(identifiers.ExpectationSuiteIdentifier(suite), run, "table")
            context.validation_results_store.set(key, result)
    context.build_data_docs()
    return folder / "index.html"
