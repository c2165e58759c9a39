"""Each stage's function, by the stage's name."""

from examboard.pipeline.context import Step
from examboard.stages import (
    answers,
    audit,
    comparisons,
    ensemble,
    followups,
    labels,
    paraphrase,
    questions,
    report,
    rubric,
    scores,
    topics,
)

STEPS: dict[str, Step] = {
    stage.__name__.rpartition(".")[2]: stage.run
    for stage in (
        topics,
        questions,
        paraphrase,
        labels,
        answers,
        rubric,
        scores,
        followups,
        comparisons,
        audit,
        ensemble,
        report,
    )
}
