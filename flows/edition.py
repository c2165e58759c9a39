"""The flow that writes, sits and releases the next edition."""

from datetime import UTC, datetime
from itertools import count

from prefect import flow

from examboard.editions.git import Git
from examboard.editions.release import release
from examboard.editions.renew import renew
from examboard.flows.artifacts import show_results
from examboard.flows.tasks import RETRIES, RETRY_SECONDS, run_stages, sole_run


@flow(name="examboard-edition", persist_result=False)
def edition(
    project: str = ".", name: str | None = None, retries: int = RETRIES, retry_seconds: float = RETRY_SECONDS
) -> str:
    """Renew the exam, build it, and release it under the name, or else under today's date in UTC."""
    with sole_run(project, "edition") as folder:
        git, today = Git(folder), datetime.now(UTC).date().isoformat()
        used = git.do("tag", "--list").splitlines()
        name = name or next(free for n in count(1) if (free := f"{today}-{n}" if n > 1 else today) not in used)
        git.refuse_unusable_name(name)
        if git.edition_tags():
            renew(folder)
        run_stages(folder, retries, retry_seconds)
        release(folder, name)
        show_results(folder)
        return name
