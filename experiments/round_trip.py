"""Inspect AI and lm-evaluation-harness sit our exports against the test endpoint, and `rank` reads their logs back.

    uv run --with inspect-ai --with 'lm-eval[api]' python experiments/round_trip.py

`datasets`, which comes with the harness, loads the third export.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import examboard
from support.endpoint import Endpoint
from support.project import PANEL, Project
from support.project import examboard as command

HOSTILE = "=1+1 </script> {{ 7 * 7 }} {x}"


def tool(*words, cwd, **variables):
    done = subprocess.run(
        [sys.executable, "-m", *map(str, words)], cwd=cwd, env=os.environ | variables, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stdout[-2000:] + done.stderr[-4000:])


def agree(name, theirs, logs):
    """`theirs` are each task's accuracy and count."""
    accuracy = sum(share * count for share, count in theirs) / sum(count for _, count in theirs)
    [ours] = examboard.rank(logs).leaderboard.to_dict("records")
    print(f"{name}: {accuracy:.6f} on {sum(n for _, n in theirs)}; we read {ours['score']:.6f} on {ours['items']}")
    assert abs(accuracy - ours["score"]) < 1e-6
    assert 0.3 < accuracy < 1


def main(folder, endpoint):
    # `rank` weighs the three banks alike, which is the tools' plain accuracy when they are the same size.
    project = Project.bare(folder / "project", endpoint, size=42, kinds={"choice": 1, "number": 1, "text": 1}).build(
        "ensemble"
    )
    items = project.table("ensemble/benchmark")
    items.assign(question=HOSTILE + " " + items["question"]).to_parquet(folder / "items.parquet")
    for name in ("inspect", "lm-eval", "huggingface"):
        assert command("export", folder / "items.parquet", "--to", name, "--out", folder / name) == 0

    def answer(call):
        """Inspect letters its options with a bracket."""
        assert HOSTILE in call.prompt
        return PANEL["ash"].reply(None, [{"content": call.prompt.replace(") ", ". ")}]).replace("Answer", "ANSWER")

    endpoint.intercept = answer
    keys = {
        "TEST_BASE_URL": endpoint.url,
        "TEST_API_KEY": "none",
        "OPENAI_API_KEY": "none",
        "HF_HOME": str(folder / "hf"),
    }
    tool(
        "inspect_ai._cli.main",
        "eval",
        "tasks.py",
        "--model",
        "openai-api/test/ash",
        "--log-dir",
        folder / "logs",
        "--display",
        "none",
        cwd=folder / "inspect",
        **keys,
    )
    from inspect_ai.log import read_eval_log

    logs = [read_eval_log(str(path), header_only=True) for path in (folder / "logs").glob("*.eval")]
    results = [log.results or sys.exit(log.error.traceback) for log in logs]
    agree(
        "Inspect AI",
        [(each.scores[0].metrics["accuracy"].value, each.completed_samples) for each in results],
        folder / "logs",
    )
    model = f"model=ash,base_url={endpoint.url}/chat/completions,tokenizer_backend=None"
    options = (
        "--include_path",
        folder / "lm-eval",
        "--tasks",
        "examboard",
        "--apply_chat_template",
        "--log_samples",
        "--output_path",
        folder / "out",
    )
    tool("lm_eval", "--model", "local-chat-completions", "--model_args", model, *options, cwd=folder, **keys)
    report = json.loads(next((folder / "out").rglob("results_*.json")).read_bytes())
    agree(
        "lm-evaluation-harness",
        [(report["results"][task]["exact_match,answer"], n["effective"]) for task, n in report["n-samples"].items()],
        folder / "out",
    )
    from datasets import load_dataset

    loaded = load_dataset(str(folder / "huggingface"), split="test", cache_dir=str(folder / "hf"))
    assert list(loaded["item_id"]) == list(items["item_id"])
    assert all(question.startswith(HOSTILE) for question in loaded["question"])
    print(f"datasets: {len(loaded)} items")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, Endpoint(PANEL) as server:
        main(Path(scratch), server)
