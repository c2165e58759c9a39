"""One peer sits the exam, in its own environment: `python peers.py NAME ITEMS URL FOLDER CONCURRENCY`.

Each prints its accuracy last.
"""

import asyncio
import json
import os
import sys
from pathlib import Path

INSTRUCTIONS = 'Answer the exam question. Reason briefly, then end with a line of the form "Answer: NUMBER".'


def bare_loop(items: Path, url: str, folder: Path, concurrency: int) -> float:
    """The SDK on its fastest transport, keeping nothing. It cannot resume."""
    import openai

    rows = [json.loads(line) for line in items.read_text().splitlines()]
    waiting, right = iter(rows), []

    async def work(client: openai.AsyncOpenAI) -> None:
        for row in waiting:
            messages = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": row["question"]}]
            try:
                reply = await client.chat.completions.create(model="m", messages=messages)
            except openai.APIError:
                continue
            right.append(reply.choices[0].message.content.endswith(f" {row['label']}"))

    async def main() -> None:
        async with openai.AsyncOpenAI(
            base_url=url, api_key="none", http_client=openai.DefaultAioHttpClient()
        ) as client:
            await asyncio.gather(*(work(client) for _ in range(concurrency)))

    asyncio.run(main())
    return sum(right) / len(rows)


def lm_eval(items: Path, url: str, folder: Path, concurrency: int) -> float:
    """Its fastest way in: the Python API, without indexing the built-in tasks, and with its reply cache."""
    os.environ.update(HF_HUB_OFFLINE="1", HF_DATASETS_OFFLINE="1", HF_HOME=str(folder / "hf"), TQDM_DISABLE="1")
    from lm_eval import simple_evaluate
    from lm_eval.tasks import TaskManager

    steps = [{"function": "regex", "regex_pattern": r"Answer: (\d+)"}, {"function": "take_first"}]
    task = {
        "task": "sums",
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": str(items)}},
        "test_split": "test",
        "output_type": "generate_until",
        "doc_to_text": "question",
        "doc_to_target": "label",
        "filter_list": [{"name": "last", "filter": steps}],
        "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
    }
    results = simple_evaluate(
        model="local-chat-completions",
        # Its default of 3 tries would end the run at the first rate limit.
        model_args={
            "model": "m",
            "base_url": f"{url}/chat/completions",
            "num_concurrent": concurrency,
            "max_retries": 20,
        },
        tasks=[task],
        task_manager=TaskManager(include_defaults=False),
        system_instruction=INSTRUCTIONS,
        apply_chat_template=True,
        use_cache=str(folder / "cache"),
        bootstrap_iters=0,
    )
    return results["results"]["sums"]["exact_match,last"]


def inspect_ai(items: Path, url: str, folder: Path, concurrency: int) -> float:
    os.environ.update(LOCAL_API_KEY="none", LOCAL_BASE_URL=url, XDG_DATA_HOME=str(folder), XDG_CACHE_HOME=str(folder))
    from inspect_ai import Task, eval
    from inspect_ai.dataset import FieldSpec, json_dataset
    from inspect_ai.scorer import pattern
    from inspect_ai.solver import generate, system_message

    dataset = json_dataset(str(items), FieldSpec(input="question", target="label"))
    task = Task(dataset, solver=[system_message(INSTRUCTIONS), generate()], scorer=pattern(r"Answer: (\d+)"))
    (log,) = eval(task, "openai-api/local/m", max_connections=concurrency, log_dir=str(folder), display="none")
    return log.results.scores[0].metrics["accuracy"].value


if __name__ == "__main__":
    name, items, url, folder, concurrency = sys.argv[1:]
    print(globals()[name](Path(items), url, Path(folder), int(concurrency)))
