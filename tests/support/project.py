"""A project folder, driven as a user would drive it."""

import os
import shutil
import subprocess
import sys
import sysconfig
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from ruamel.yaml import YAML

from examboard.cli.app import main
from examboard.pipeline.declarations import STAGES
from support.players import Player

CHECKOUT = Path(__file__).parents[2]
ALL_ROLES = ["generator", "candidate", "judge"]
PANEL = {"ash": Player("ash", 1.5), "birch": Player("birch", 0.5), "cedar": Player("cedar", -0.5)}


def examboard(*arguments):
    """The command line, in this process so that its imports are paid once. Returns the exit code."""
    with patch.object(sys, "argv", ["examboard", *map(str, arguments)]):
        try:
            main()
        except SystemExit as stopped:
            return stopped.code or 0
    return 0


def activated(**variables):
    return os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]} | variables


def entry(endpoint, name, roles=ALL_ROLES, **settings):
    family = endpoint.players[name].family
    return {"model": name, "base_url": endpoint.url, "family": family, "roles": list(roles), **settings}


class Project:
    def __init__(self, folder):
        self.folder = folder

    @classmethod
    def bare(cls, folder, endpoint, **settings):
        """Only `params.yaml`, which is all that `examboard stage` needs."""
        folder.mkdir(exist_ok=True)
        models = {name: entry(endpoint, name) for name in endpoint.players}
        YAML().dump({"subject": "minerals", "size": 12, "models": models} | settings, folder / "params.yaml")
        return cls(folder)

    @classmethod
    def with_dvc(cls, folder, endpoint, **settings):
        assert examboard("init", folder) == 0
        return cls.bare(folder, endpoint, **settings)

    def copy(self, folder):
        return Project(shutil.copytree(self.folder, folder))

    @property
    def settings(self):
        return YAML(typ="safe").load(self.folder / "params.yaml")

    def set(self, **settings):
        YAML().dump(self.settings | settings, self.folder / "params.yaml")

    def set_model(self, slug, **settings):
        models = self.settings["models"]
        self.set(models=models | {slug: models.get(slug, {}) | settings})

    def stage(self, name):
        with chdir(self.folder):
            return examboard("stage", name)

    def build(self, until="report", since="topics"):
        names = list(STAGES)
        for name in names[names.index(since) : names.index(until) + 1]:
            assert self.stage(name) == 0, name
        return self

    def shell(self, *command, **variables):
        """Returns what the command printed, and fails the test if it fails."""
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=activated(**variables),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == 0, done.stdout[-3000:]
        return done.stdout

    def path(self, table):
        return self.folder / "data" / f"{table}.parquet"

    def table(self, name):
        return pd.read_parquet(self.path(name))

    def outputs(self):
        files = (path for path in (self.folder / "data").rglob("*") if path.is_file())
        return {path.relative_to(self.folder).as_posix(): path.read_bytes() for path in files}

    @property
    def report(self):
        return (self.folder / "data/report/index.html").read_text(encoding="utf-8")
