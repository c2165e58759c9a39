"""The stages that write the exam."""

from .stage import WRITING, Stage

TOPICS = Stage(
    "topics",
    "Spread the subject over topics, with Attribute Integration",
    writes=("topics", "attributes"),
    settings=(*WRITING, "subject", "topics", "silencer"),
)

QUESTIONS = Stage(
    "questions",
    "Each generator writes its bank",
    reads=("topics/attributes",),
    writes=("drafts", "rejects"),
    settings=(*WRITING, "subject", "size", "kinds"),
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
    "All generators solve each item, and disputes are adjudicated",
    reads=("paraphrase/paraphrased",),
    writes=("items", "votes", "rejects"),
    settings=(*WRITING, "silencer"),
)

STAGES = (TOPICS, QUESTIONS, PARAPHRASE, LABELS)
