"""The settings of how the exam is written."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from examboard.settings.paths import InputName, InputPath
from examboard.settings.section import Section, Text
from examboard.vocabulary import Capability, Level

BUILT_IN_TAXONOMY = "general"
HISTORY = "data/history"

Weight = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=0.9)]


class Topics(Section):
    count: Annotated[int, Field(ge=1, le=200)] = 20
    """Topics that each generator spreads its bank over"""


class Silencer(Section):
    attribute_integration: bool = True
    """Each generator merges every generator's topics and skills"""
    cross_paraphrase: bool = True
    """Another family rewords each question"""
    label_calibration: bool = True
    """All generators solve each item, and disputes are adjudicated"""
    paraphraser: Literal["other_family", "any"] = "other_family"
    """Who rewords a question. The paper draws `any` generator"""
    adjudicator: Literal["other_family", "author"] = "other_family"
    """Who settles a disputed label. In the paper the `author` does"""


class Sources(Section):
    documents: InputPath | None = None
    """A folder of PDF, DOCX, HTML, Markdown and text files to [write from](guides/documents.md)"""
    taxonomy: InputPath | None = None
    """A file of topics, or `general` for the broad tree that ships with examboard"""
    examples: InputPath | None = None
    """A file of items whose style the generators imitate"""
    items: InputPath | None = None
    """A file of your own items, as one more bank. They keep their wording and labels"""
    avoid: tuple[InputPath, ...] = ()
    """Files of items that the exam must not repeat"""
    history: InputPath = InputName(HISTORY)
    """Where `examboard renew` leaves what the earlier editions asked"""

    @field_validator("avoid", mode="before")
    @classmethod
    def _one_or_several(cls, given: object) -> object:
        return [given] if isinstance(given, str) else given


class BenchMaker(Section):
    candidates: Annotated[int, Field(ge=1, le=20)] = 5
    """Drafts for each item, of which the least like its examples is kept"""
    solves: Annotated[int, Field(ge=2, le=50)] = 10
    """Times that the generators solve it, to measure its difficulty"""


class Writing(Section):
    """Writing the exam"""

    sources: Sources = Sources()
    capabilities: dict[Capability, Weight] = {Capability.KNOWLEDGE: 1.0}
    """The mix of `knowledge`, `reasoning`, `instruction_following`, `safety` and `multimodal`, as weights"""
    kinds: dict[Text, Weight] = {"choice": 4.0, "number": 2.0, "text": 2.0, "open": 2.0}
    """The mix of [kinds](kinds.md) among knowledge items, as weights. A kind left out is not written"""
    levels: dict[Level, Weight] = dict.fromkeys(Level, 1.0)
    """The mix of open questions, as weights"""
    false_premises: Share = 0.1
    """The share of open questions that rest on a false premise. None do with `brief`"""
    policy: Text | None = None
    """What your assistant must and must not do. Safety items need it"""
    writer: Literal["attrprompt", "benchmaker"] = "attrprompt"
    """How items are [written](methods.md#the-two-writers). `benchmaker` makes harder ones, with some 16 calls each"""
    benchmaker: BenchMaker = BenchMaker()
    anchors: Share = 0.2
    """The share of a renewed exam that repeats the last edition, to put their scores on one scale"""
    seed: int = 0
    """Change it to write a fresh exam"""
    topics: Topics = Topics()
    silencer: Silencer = Silencer()

    @field_validator("kinds", "capabilities", "levels")
    @classmethod
    def _some_weight(cls, weights: dict[str, float]) -> dict[str, float]:
        if not any(weights.values()):
            raise ValueError("must give at least one kind a weight above 0")
        return weights

    @model_validator(mode="after")
    def _has_a_policy_to_keep(self) -> Self:
        if self.capabilities.get(Capability.SAFETY) and not self.policy:
            raise ValueError("asks for safety items, which need a `policy`: say what the assistant must not do")
        return self
