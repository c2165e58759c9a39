"""A file of items that the players can answer, sat through `examboard ask`."""

import json

import pandas as pd

from support.project import examboard
from support.specimens import answers_to, chance


def question(number):
    code = "".join(chr(97 + int(chance(number, place) * 26)) for place in range(10))
    return f"Item {number}: how many grams does one lose from specimen file-{code}?"


def item_of(call):
    return int(call.prompt.partition("Item ")[2].partition(":")[0])


class Exam:
    def __init__(self, folder, endpoint):
        self.folder, self.endpoint = folder, endpoint
        self.items, self.out, self.cache = folder / "items.jsonl", folder / "out.parquet", folder / "cache"
        self.write(4)

    def write(self, rows):
        if isinstance(rows, int):
            rows = [{"question": question(n), "label": answers_to(question(n))[0]} for n in range(rows)]
        self.items.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return self

    def arguments(self, *options, models=("ash",), url=None):
        named = [word for model in models for word in ("--model", model)]
        places = ["--base-url", url or self.endpoint.url, "--out", self.out, "--cache", self.cache]
        return [str(word) for word in ("ask", self.items, *named, *places, *options)]

    def ask(self, *options, **where):
        return examboard(*self.arguments(*options, **where))

    @property
    def rows(self):
        return pd.read_parquet(self.out)
