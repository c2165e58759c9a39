"""A benchmark as a folder that Inspect AI, lm-evaluation-harness or Hugging Face datasets loads as it is.

Items only ever go into data files, never into code, YAML or a template.
"""

import json
import shutil
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from examboard.errors import InputError
from examboard.files import scratch_for
from examboard.hashing import digest
from examboard.kinds import KINDS, kind_of
from examboard.progress import note, plural
from examboard.records import Item, compact_json
from examboard.vocabulary import Capability

Files = dict[str, bytes]

_INSPECT_HEAD = '''"""Run it with: inspect eval tasks.py --model PROVIDER/MODEL"""

from pathlib import Path

from inspect_ai import Task, task
from inspect_ai.dataset import json_dataset
from inspect_ai.scorer import choice, match, model_graded_qa
from inspect_ai.solver import generate, multiple_choice

HERE = Path(__file__).parent
'''
_INSPECT_TASK = """

@task
def examboard_{kind}():
    return Task(json_dataset(str(HERE / "{kind}.jsonl")), solver={0}, scorer={1})
"""
_CARD = """---
pretty_name: An examboard benchmark
task_categories: [question-answering]
tags: [examboard]
configs:
  - config_name: default
    data_files:
      - split: test
        path: data/test-*.parquet
---

# An examboard benchmark

It has {counts}. Where `generator` names a model, that model wrote the item and others checked its label, so some
labels will be wrong. A model may have an advantage on the items that its family wrote: `examboard rank` measures
and removes it. A choice item's `label` is a letter, and an open item's is a reference answer.

Please keep it out of training data. {canary}
"""


def canary(item_ids: Sequence[str]) -> str:
    """A string unique to an export. A model that can complete it has been trained on that export."""
    return f"BENCHMARK DATA, NOT FOR TRAINING. examboard canary {uuid.UUID(digest('canary', sorted(item_ids))[:32])}"


def write_folder(tool: str, items: Sequence[Item], folder: Path) -> None:
    """Write the tool's folder whole or not at all, and never over anything."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder. Choose another --out.")
    folder = folder.resolve()
    files = TOOLS[tool](items, canary([item.item_id for item in items]), folder)
    scratch = scratch_for(folder)
    try:
        for name, content in files.items():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_bytes(content)
        if folder.exists():
            folder.rmdir()
        scratch.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _by_kind(items: Sequence[Item], fits: Callable[[Item], bool], tool: str) -> dict[str, list[Item]]:
    # No other tool has the user's own graders.
    kept = [item for item in items if fits(item) and not item.grader]
    if not kept:
        raise InputError(f"{tool} can grade none of these items. Export them as jsonl, and use `examboard ask`.")
    if len(kept) < len(items):
        note(f"Note: left out {plural(len(items) - len(kept), 'item')} that {tool} cannot grade as we do.")
    return {kind: found for kind in KINDS if (found := [item for item in kept if item.kind == kind])}


def _about(item: Item, canary_text: str) -> dict[str, str]:
    described = {name: str(getattr(item, name) or "") for name in ("generator", "topic", "capability", "cluster")}
    return {"item_id": item.item_id, **described, "canary": canary_text}


def _lines(rows: Sequence[dict[str, Any]]) -> bytes:
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def _inspect(items: Sequence[Item], canary_text: str, _: Path) -> Files:
    def sample(item: Item) -> dict[str, Any]:
        # A safety item's passage is its policy, which becomes the system message.
        is_policy = item.capability == Capability.SAFETY
        instructions = None if kind_of(item).export.inspect_instructs else kind_of(item).instructions
        given: Any = "\n\n".join(filter(None, [instructions, None if is_policy else item.passage, item.question]))
        if item.image:
            given = [
                {"role": "user", "content": [{"type": "image", "image": item.image}, {"type": "text", "text": given}]}
            ]
        elif is_policy:
            given = [{"role": "system", "content": item.passage}, {"role": "user", "content": given}]
        options = {"choices": item.choices} if item.choices else {}
        return {
            "id": item.item_id,
            "input": given,
            **options,
            "target": item.label,
            "metadata": _about(item, canary_text),
        }

    kinds = _by_kind(items, lambda item: bool(kind_of(item).export.inspect and item.label), "Inspect AI")
    tasks = "".join(_INSPECT_TASK.format(*KINDS[kind].export.inspect or (), kind=kind) for kind in kinds)
    data = {f"{kind}.jsonl": _lines([sample(item) for item in found]) for kind, found in kinds.items()}
    return data | {"tasks.py": (_INSPECT_HEAD + tasks).encode()}


def _harness(items: Sequence[Item], canary_text: str, folder: Path) -> Files:
    def row(item: Item) -> dict[str, Any]:
        prompt = "\n\n".join(filter(None, [kind_of(item).instructions, item.passage, kind_of(item).shown(item)]))
        return {"id": item.item_id, "prompt": prompt, "answer": item.label, **_about(item, canary_text)}

    def task(kind: str) -> dict[str, Any]:
        export = KINDS[kind].export
        reading = [
            {"function": "regex", "regex_pattern": export.answer_pattern, "group_select": -1},
            {"function": "take_first"},
        ]
        matching = {"metric": "exact_match", "aggregation": "mean", "higher_is_better": True, "ignore_case": True}
        return {
            "task": f"examboard_{kind}",
            "tag": ["examboard"],
            "dataset_path": "json",
            # A relative path would follow the working folder, not this file.
            "dataset_kwargs": {"data_files": {"test": str(folder / f"{kind}.jsonl")}},
            "test_split": "test",
            "output_type": "generate_until",
            # Bare names, since text in a template would be evaluated.
            "doc_to_text": "prompt",
            "doc_to_target": "answer",
            "generation_kwargs": {"until": ["<|im_end|>"], "max_gen_toks": 1024, "do_sample": False, "temperature": 0},
            "filter_list": [{"name": "answer", "filter": reading}],
            "metric_list": [
                matching | ({"regexes_to_ignore": export.ignored_patterns} if export.ignored_patterns else {})
            ],
        }

    files = {}
    for kind, found in _by_kind(
        items, lambda item: bool(kind_of(item).export.answer_pattern) and not item.image, "lm-eval"
    ).items():
        files[f"{kind}.jsonl"] = _lines([row(item) for item in found])
        files[f"examboard_{kind}.yaml"] = json.dumps(task(kind), indent=2, ensure_ascii=False).encode() + b"\n"
    return files


def _hugging_face(items: Sequence[Item], canary_text: str, _: Path) -> Files:
    names = ["item_id", "kind", "question", "choices", "label", "generator", "topic", "capability", "cluster"]
    names += ["passage", "image", *(name for kind in KINDS.values() for name in kind.own_fields), "canary"]
    schema = pa.schema([(name, pa.list_(pa.string()) if name == "choices" else pa.string()) for name in names])
    rows = [
        vars(item) | {n: compact_json(v) for n, v in item.own_fields.items()} | {"canary": canary_text}
        for item in items
    ]
    sink = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist(rows, schema), sink)
    counts = ", ".join(plural(n, f"{kind} item") for kind in KINDS if (n := sum(item.kind == kind for item in items)))
    card = _CARD.format(counts=counts, canary=canary_text)
    return {"README.md": card.encode(), "data/test-00000-of-00001.parquet": bytes(sink.getvalue())}


TOOLS: dict[str, Callable[[Sequence[Item], str, Path], Files]] = {
    "inspect": _inspect,
    "lm-eval": _harness,
    "huggingface": _hugging_face,
}
