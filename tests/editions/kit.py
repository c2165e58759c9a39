"""Projects with editions. Stages run in this process, and DVC then records what they wrote."""

import io
import json
from contextlib import chdir, redirect_stdout
from dataclasses import replace

import pandas as pd
from dvc.repo import Repo

from support.documents import write_documents
from support.project import PANEL, Project, examboard


def command(project, *arguments):
    with chdir(project.folder), redirect_stdout(io.StringIO()) as out:
        return examboard(*arguments), out.getvalue()


def as_json(project, *arguments, code=0):
    exit_code, printed = command(project, *arguments, "--json")
    assert exit_code == code
    return json.loads(printed)


def repro(project):
    assert project.stage("stamp") == 0
    project.build()
    with chdir(project.folder), Repo() as repo:
        repo.commit(None, force=True)
    return project


def release(project, name, *options):
    assert command(project, "release", name, *options)[0] == 0


class Lineage:
    """In `may`, birch is a far worse model behind the same name, and cedar knows the items of `april` by heart."""

    def __init__(self, folder, endpoint):
        settings = {"size": 60, "anchors": 0.5, "push": True, "kinds": {"choice": 6, "number": 3, "open": 1}}
        self.project = project = Project.with_dvc(
            folder / "project", endpoint, sources={"documents": "policies"}, **settings
        )
        self.remote = folder / "remote"
        write_documents(project.folder / "policies")
        project.shell("dvc", "remote", "add", "--default", "shelf", str(self.remote))
        endpoint.players = PANEL | {
            "birch": replace(PANEL["birch"], skill=2),
            "cedar": replace(PANEL["cedar"], skill=-1),
        }
        assert command(project.build(), "review", "--out", "review/sheet.csv", "--answers", 0)[0] == 0
        sheet = pd.read_csv(project.folder / "review/sheet.csv", dtype=str)
        row = sheet.index[sheet["options"].isna()][0]
        sheet.loc[row, "correction"], self.corrected = "777", sheet.at[row, "item_id"]
        sheet.to_csv(project.folder / "review/sheet.csv", index=False)
        release(repro(project), "march", "--chosen", "ash", "--why", "Cheap, and as good.")
        assert command(project, "renew")[0] == 0
        release(repro(project), "april")
        known, perfect = set(project.table("labels/items")["question"]), replace(PANEL["cedar"], skill=20)

        def recite(call):
            if call.model == "cedar" and not call.purpose and any(question in call.prompt for question in known):
                return perfect.reply(None, call.messages)

        endpoint.players["birch"], endpoint.intercept = replace(PANEL["birch"], skill=-3), recite
        assert command(project, "renew")[0] == 0
        release(repro(project), "may")
        endpoint.players, endpoint.intercept = dict(PANEL), lambda call: None

    def clone(self, folder):
        self.project.shell("git", "clone", "--quiet", ".", str(folder))
        return Project(folder)
