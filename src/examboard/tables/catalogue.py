"""Every table that the stages write. `data/README.md` describes them."""

from examboard.tables import rules
from examboard.tables.spec import DATE, FLAG, INTEGER, NUMBER, TEXTS, Column, Table
from examboard.vocabulary import Calibration, Kind, Reason, Role, Status


def _share(name: str, *, optional: bool = False) -> Column:
    return Column(name, NUMBER, optional, between=(0, 1))


def _difference(name: str, *, optional: bool = False) -> Column:
    return Column(name, NUMBER, optional, between=(-1, 1))


def _amount(name: str) -> Column:
    return Column(name, NUMBER, optional=True, between=(0, None))


def _count(name: str, *, optional: bool = False) -> Column:
    return Column(name, INTEGER, optional, between=(0, None))


_STATUS = Column("status", among=list(Status))
_KIND = Column("kind", among=list(Kind))
_ITEM_ID = Column("item_id", refers_to="labels/items")
_SLOT = (Column("generator"), _count("slot"), _count("attempt"))
_ITEM = (_KIND, Column("question"), Column("choices", TEXTS), Column("label"), Column("topic"), *_SLOT)
_REWORDING = (
    Column("draft_question"),
    Column("paraphraser", optional=True),
    Column("not_reworded", optional=True),
)
_CALIBRATION = (
    Column("draft_label"),
    Column("calibration", among=list(Calibration)),
    Column("adjudicator", optional=True),
)


def _rejects(stage: str, source: str | None) -> Table:
    item_id = Column("item_id", optional=source is None, refers_to=source)
    columns = (item_id, *_SLOT, Column("reason", among=list(Reason)), Column("detail", optional=True))
    return Table(f"{stage}/rejects", columns, key=("generator", "slot", "attempt"))


def _calls(stage: str) -> Table:
    columns = (
        *(Column(name) for name in ("call_id", "model", "purpose", "request")),
        _STATUS,
        Column("text"),
        *(Column(name, optional=True) for name in ("reasoning", "error", "notes", "served_model")),
        *(
            _count(name, optional=True)
            for name in ("max_tokens", "prompt_tokens", "cached_tokens", "cache_write_tokens", "completion_tokens")
        ),
        *(_amount(name) for name in ("billed", "cost")),
        Column("latency", NUMBER, between=(0, None)),
        Column("date", DATE),
    )
    return Table(f"{stage}/calls", columns, key=("call_id", "model"))


_WRITING = (
    Table(
        "topics/attributes",
        (
            Column("generator"),
            Column("step", among=("proposed", "used")),
            Column("dimension", among=("topics", "skills")),
            Column("value"),
        ),
        key=("generator", "step", "dimension", "value"),
    ),
    Table(
        "topics/topics",
        (Column("generator"), _count("position"), Column("topic"), Column("proposed_by", TEXTS)),
        key=("generator", "position"),
        empty_means="no generator proposed a topic",
    ),
    _rejects("questions", None),
    Table(
        "questions/drafts",
        (Column("item_id"), *_ITEM),
        key=("item_id",),
        rules=(rules.LABEL_AMONG_CHOICES, rules.ATTEMPTS_ACCOUNTED_FOR),
        reads=("questions/rejects",),
        empty_means="no generator wrote a usable item; try stronger models, or `brief: true` for small ones",
    ),
    Table(
        "paraphrase/paraphrased",
        (Column("item_id", refers_to="questions/drafts"), *_ITEM, *_REWORDING),
        key=("item_id",),
        rules=(rules.LABEL_AMONG_CHOICES,),
        row_count=lambda _, related: len(related["questions/drafts"]),
    ),
    _rejects("labels", "paraphrase/paraphrased"),
    Table(
        "labels/items",
        (Column("item_id", refers_to="paraphrase/paraphrased"), *_ITEM, *_REWORDING, *_CALIBRATION),
        key=("item_id",),
        rules=(rules.LABEL_AMONG_CHOICES,),
        row_count=lambda _, related: len(related["paraphrase/paraphrased"]) - len(related["labels/rejects"]),
        reads=("labels/rejects",),
        empty_means="the adjudicators found every item invalid",
    ),
    Table(
        "labels/votes",
        (
            Column("item_id", refers_to="paraphrase/paraphrased"),
            Column("model"),
            Column("vote", optional=True),
            Column("reply"),
            _STATUS,
        ),
        key=("item_id", "model"),
    ),
)

_GRADING = (
    Table(
        "answers/answers",
        (_ITEM_ID, Column("model"), Column("reply"), _STATUS),
        key=("item_id", "model"),
        rules=(rules.REPLY_PRESENT, rules.MOSTLY_ANSWERED),
        row_count=lambda answers, related: len(related["labels/items"]) * answers["model"].nunique(),
        empty_means="no candidate answered",
    ),
    Table(
        "rubric/rubric",
        (Column("aspect"), _count("low"), _count("high"), Column("criteria")),
        key=("aspect",),
        empty_means="the rubric has no aspect",
    ),
    Table(
        "scores/scores",
        (
            _ITEM_ID,
            Column("model", refers_to="answers/answers"),
            Column("generator"),
            _KIND,
            Column("judge", optional=True),
            _STATUS,
            _share("score", optional=True),
            Column("extracted", optional=True),
            Column("settled_by", optional=True),
        ),
        key=("item_id", "model", "judge"),
        rules=(rules.SCORE_FITS_STATUS, rules.JUDGE_READABLE),
        empty_means="there was no answer to grade",
    ),
    Table(
        "followups/followups",
        (
            _ITEM_ID,
            Column("model"),
            Column("first_round", FLAG),
            *(Column(name, optional=True) for name in ("judge", "question", "reply")),
            _STATUS,
            _share("score", optional=True),
        ),
        key=("item_id", "model"),
        rules=(rules.SCORE_FITS_STATUS,),
    ),
    Table(
        "comparisons/verdicts",
        (
            _ITEM_ID,
            Column("judge", optional=True),
            Column("model_a"),
            Column("model_b"),
            Column("winner", optional=True, among=("a", "b", "tie")),
            _STATUS,
            _count("len_a"),
            _count("len_b"),
        ),
        key=("item_id", "model_a", "model_b"),
        rules=(rules.JUDGE_READABLE,),
    ),
)

_RESULTS = (
    _rejects("ensemble", "labels/items"),
    Table(
        "ensemble/benchmark",
        (_ITEM_ID, *_ITEM),
        key=("item_id",),
        rules=(rules.LABEL_AMONG_CHOICES,),
        row_count=lambda _, related: len(related["labels/items"]) - len(related["ensemble/rejects"]),
        reads=("ensemble/rejects",),
        empty_means="no item was drawn",
    ),
    Table(
        "ensemble/leaderboard",
        (
            Column("model", refers_to="scores/scores"),
            *(_share(name) for name in ("score", "low", "high")),
            Column("rank", INTEGER, between=(1, None)),
            Column("family"),
            Column("method", among=("corrected", "silencer", "uniform")),
            _share("uniform"),
            _share("silencer"),
            *(_share(name, optional=True) for name in ("by_rule", "by_judges", "win_rate")),
            *(_share(name, optional=True) for name in ("first_round", "followup_given_first", "both_rounds")),
            *(_count(name) for name in ("items", "forfeited", "missing")),
            *(_amount(name) for name in ("cost", "latency")),
        ),
        key=("model",),
        rules=(rules.INTERVAL_ORDERED,),
        empty_means="no answer has a score",
    ),
    Table(
        "ensemble/pairs",
        (
            Column("a"),
            Column("b"),
            *map(_difference, ("difference", "low", "high")),
            Column("separated", FLAG),
        ),
        key=("a", "b"),
        rules=(rules.INTERVAL_ORDERED,),
    ),
    Table(
        "ensemble/bias",
        (
            Column("model"),
            Column("role", among=(Role.GENERATOR, Role.JUDGE)),
            *(_difference(name, optional=True) for name in ("estimate", "low", "high")),
            Column("found", FLAG),
        ),
        key=("model", "role"),
        rules=(rules.INTERVAL_ORDERED,),
    ),
    Table(
        "ensemble/weights",
        (Column("generator"), _share("weight"), _share("silencer"), _count("items"), _count("drawn")),
        key=("generator",),
        empty_means="there is no bank",
    ),
    Table("ensemble/warnings", (Column("warning"),), key=("warning",)),
)

CALLING_STAGES = ("topics", "questions", "paraphrase", "labels", "answers", "scores", "followups", "comparisons")

TABLES = {table.name: table for table in (*_WRITING, *_GRADING, *_RESULTS, *map(_calls, CALLING_STAGES))}
