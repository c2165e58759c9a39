"""The little of git that editions need. A release is made from plumbing, so that it is one atomic step."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from examboard.errors import ExamboardError, InputError
from examboard.files import scratch_for

_TRAILER = "Examboard-Project: /"
_NO_IDENTITY = {"NAME": "examboard", "EMAIL": "examboard@localhost"}


class Git:
    def __init__(self, project: Path) -> None:
        self._project = project
        prefix = self.attempt("rev-parse", "--show-prefix")
        if prefix is None:
            raise InputError(f"{project} is in no git repository. Go to a project that `examboard init` made.")
        # One repository may hold several projects.
        self._mark = _TRAILER + prefix

    def attempt(self, *arguments: str) -> str | None:
        done = self._run(arguments)
        return None if done.returncode else done.stdout.strip()

    def do(self, *arguments: str, given: str = "", variables: Mapping[str, str] | None = None) -> str:
        done = self._run(arguments, given, variables)
        if done.returncode:
            raise ExamboardError(f"git {arguments[0]} failed: {done.stderr.strip()}")
        return done.stdout.strip()

    def edition_tags(self) -> list[str]:
        listed = self.do("for-each-ref", "refs/tags", "--format=%(refname:strip=2)%00%(contents:body)%00").split("\0")
        return [
            name.strip() for name, body in zip(listed[::2], listed[1::2], strict=False) if body.strip() == self._mark
        ]

    def file_at(self, tag: str, path: str) -> str | None:
        return self.attempt("cat-file", "blob", f"refs/tags/{tag}:./{path}")

    def refuse_unusable_name(self, name: str) -> None:
        if name.startswith("-") or name == "HEAD" or self.attempt("check-ref-format", f"refs/tags/{name}") is None:
            raise InputError(f"{name!r} cannot name a git tag. Use letters, digits, dots and dashes, as in 2026-03.")
        if name.casefold() in self.do("tag", "--list").casefold().splitlines():
            raise InputError(f"The name {name} is used already, and an edition is never replaced. Choose another.")
        if self.attempt("rev-parse", "--verify", "--quiet", "MERGE_HEAD"):
            raise InputError("git is in the middle of a merge. Finish or abort it, then release.")

    def commit_and_tag(self, name: str, paths: Sequence[str]) -> str:
        """Commits `paths` alone, whatever else is staged. The branch and the tag move together or not at all."""
        head, identity = self.attempt("rev-parse", "--verify", "--quiet", "HEAD"), self._identity()
        scratch = scratch_for(Path(self.do("rev-parse", "--absolute-git-dir"), "edition-index"))
        try:
            index = {"GIT_INDEX_FILE": str(scratch)}
            self.do("read-tree", head or "--empty", variables=index)
            self.do("add", "--force", "--", *paths, variables=index)
            tree = self.do("write-tree", variables=index)
        finally:
            scratch.unlink(missing_ok=True)
        subject = f"Release edition {name}"
        commit = self.do("commit-tree", tree, *(["-p", head] if head else []), "-m", subject, variables=identity)
        tagger = self.do("var", "GIT_COMMITTER_IDENT", variables=identity)
        tag = self.do(
            "mktag", given=f"object {commit}\ntype commit\ntag {name}\ntagger {tagger}\n\n{subject}\n\n{self._mark}\n"
        )
        moves = f"update HEAD {commit} {head or '0' * len(commit)}\ncreate refs/tags/{name} {tag}\n"
        self.do("update-ref", "-m", subject, "--stdin", given=moves)
        self.attempt("reset", "--quiet", "--", *paths)
        return commit

    def _identity(self) -> dict[str, str]:
        lacking = [role for role in ("AUTHOR", "COMMITTER") if self.attempt("var", f"GIT_{role}_IDENT") is None]
        return {f"GIT_{role}_{part}": value for role in lacking for part, value in _NO_IDENTITY.items()}

    def _run(
        self, arguments: Sequence[str], given: str = "", variables: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        try:
            # In a session of its own, git outlives a kill of ours for the moment that it needs, and leaves no lock.
            done = subprocess.run(
                ["git", *arguments],
                cwd=self._project,
                env=os.environ | dict(variables or {}),
                input=given.encode(),
                capture_output=True,
                start_new_session=True,
                check=False,
            )
        except FileNotFoundError:
            raise ExamboardError("git is not installed. Install it from https://git-scm.com.") from None
        return subprocess.CompletedProcess(
            done.args, done.returncode, *(x.decode(errors="replace") for x in (done.stdout, done.stderr))
        )
