import runpy

from support.project import CHECKOUT


def test_the_references_and_the_checkouts_project_files_match_the_code():
    generated = runpy.run_path(str(CHECKOUT / "docs/generate.py"))["generated"]()
    stale = [name for name, text in generated.items() if (CHECKOUT / name).read_text(encoding="utf-8") != text]
    assert stale == [], "run `uv run python docs/generate.py`"
