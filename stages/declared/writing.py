"""The stages that write the exam."""

from examboard.stages.declared.stage import PASSAGES_TABLE, WRITING, Stage

TOPICS = Stage(
    "topics",
    "Spread the subject, a taxonomy or documents over topics",
    writes=("topics", "attributes", "passages", "skipped"),
    settings=(*WRITING, "subject", "topics", "silencer", "sources", "writer"),
)

QUESTIONS = Stage(
    "questions",
    "Each generator writes its bank",
    reads=("topics/attributes", PASSAGES_TABLE),
    writes=("drafts", "rejects"),
    settings=(
        *(*WRITING, "subject", "size", "sources", "anchors", "writer", "benchmaker"),
        *("capabilities", "kinds", "levels", "false_premises", "policy"),
    ),
)

PARAPHRASE = Stage(
    "paraphrase",
    "Another family rewords each question",
    reads=("questions/drafts",),
    writes=("paraphrased",),
    settings=(*WRITING, "silencer"),
)

LABELS = Stage(
    "labels",
    "All generators solve each item, disputes are adjudicated, and your corrections override",
    reads=("paraphrase/paraphrased",),
    writes=("items", "votes", "rejects"),
    settings=(*WRITING, "silencer", "review"),
)

STAGES = (TOPICS, QUESTIONS, PARAPHRASE, LABELS)
