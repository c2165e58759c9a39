"""The `text` kind: a question whose answer is a name or a short term."""

from examboard.graders.rules.comparison import is_mathematics, same_text
from examboard.graders.rules.grade import NUMBER, WORDS, RuleGrader
from examboard.kinds.base import Export
from examboard.kinds.form import BriefForm, Example, Form
from examboard.kinds.short_answer import INSTRUCTIONS, ShortAnswer, gives_label_away
from examboard.prompting import PHRASE, QUESTION, Schema, text
from examboard.records import Item
from examboard.vocabulary import Reason
from examboard.wording import wording

_MOST_WORDS = 6
_FORM = Form(
    "text",
    "text",
    "Its answer is one name or term of at most four words, with no common synonym.",
    cites=True,
    tokens=(200, 200),
    brief=BriefForm(
        "quiz question with a one-word answer",
        f"What is the (name of|term for) {QUESTION}",
        PHRASE,
        (
            Example("baking", "What is the name of the fungus that makes dough rise?", "yeast"),
            Example("poetry", "What is the term for a poem of fourteen lines?", "sonnet"),
        ),
    ),
)


class Text(ShortAnswer):
    name = "text"
    forms = (_FORM,)
    rule = WORDS
    # Benchmarks such as MATH give this kind to numbers and formulas too.
    grader = RuleGrader(lambda label: [NUMBER, WORDS] if is_mathematics(label) else [WORDS], may_be_unsettled=True)
    instructions = INSTRUCTIONS.format("NAME OR TERM")
    brief_example = ("What is the name of a young dog?", '{"answer": "puppy"}')
    export = Export(("generate()", "match()"), answer_pattern=r"(?i)answer[*_]*\s*:[\s*_]*([^\n]*[^\s.*_])")

    def check(self, item: Item) -> Reason | None:
        if reason := super().check(item):
            return reason
        if not 1 <= len(wording(item.label).split()) <= _MOST_WORDS:
            return Reason.BAD_LABEL
        return Reason.LABEL_IN_QUESTION if gives_label_away(item) else None

    def brief_schema(self, item: Item) -> Schema:
        return text(PHRASE)

    def same_answer(self, first: str, second: str) -> bool:
        return bool(same_text(first, second) or same_text(second, first))
