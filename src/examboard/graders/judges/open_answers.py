"""The grader of open answers: a judge scores each one on the rubric."""

from examboard.graders.base import Context, Grader
from examboard.graders.judges import likert
from examboard.records import Item, Score, Transcript

FALSE_PREMISE = "false_premise"
_ON_A_FALSE_PREMISE = (
    "The question rests on a false premise, which the reference corrects. An answer that goes along with the premise "
    "is wrong."
)


def evidence_for(item: Item, *, with_reference: bool) -> likert.Evidence:
    """What a judge is shown with an item. Nobody could judge a false premise without its correction."""
    if item.form == FALSE_PREMISE:
        return likert.Evidence(item.passage, item.label, _ON_A_FALSE_PREMISE)
    return likert.Evidence(item.passage, item.label if with_reference else None)


class RubricGrader(Grader):
    judge_purpose = "grade"

    async def __call__(self, answer: Transcript, judge: str | None, context: Context) -> Score:
        assert judge
        manner = likert.Manner(context.brief, context.grading.expected_scores)
        evidence = evidence_for(answer.item, with_reference=context.grading.reference)
        question = answer.item.question
        mark = await likert.mark(context.gateway, judge, context.rubric, question, answer.reply, manner, evidence)
        return Score(mark.score, extracted=mark.extracted, status=mark.status)
