"""BenchMaker's attributes of difficulty (arXiv 2502.01683): what makes a question hard, in ten bands."""

from collections import defaultdict
from collections.abc import Mapping

from examboard.gateway.calls import Reply, Request
from examboard.gateway.gateway import Gateway
from examboard.gateway.parsing import ask_until_read
from examboard.hashing import pick
from examboard.prompting import chat, in_language, one_of, read_text, record, text
from examboard.settings.schema import Settings
from examboard.writing.repair import read_loosely

BANDS = 10
# The paper lists every combination, which grows without bound.
_SAMPLED, _MOST_VALUES = 400, 60

_PROPOSE = """You plan an exam. List six attributes that make one question on the subject harder than another, such as \
the number of steps that it takes. Give each three or four values, and each value a weight from 1 (easy) to 10 (hard).\
{language}
Reply in JSON: {{"values": [{{"attribute": "...", "value": "...", "weight": 1}}, ...]}}"""


async def propose_difficulty(gateway: Gateway, settings: Settings, generator: str) -> dict[str, int]:
    """From `attribute: value` to its weight. Empty if no reply could be read."""
    entry = record(attribute=text(), value=text(), weight=one_of(range(1, 11)))
    schema = record(values={"type": "array", "items": entry, "maxItems": 24})
    messages = chat(_PROPOSE.format(language=in_language(settings.language)), f"Subject: {settings.subject}")
    request = Request("propose_difficulty", messages, 1.0, schema, generator, settings.seed)
    return (await ask_until_read(gateway, generator, request, _parse, tries=3))[0] or {}


def _parse(reply: Reply) -> dict[str, int] | None:
    listed, weights = read_loosely(reply).get("values"), {}
    for entry in listed[:_MOST_VALUES] if isinstance(listed, list) else ():
        name, value, weight = (
            isinstance(entry, dict) and read_text(entry.get(n)) for n in ("attribute", "value", "weight")
        )
        if name and value and weight and weight in map(str, range(1, 11)):
            weights[f"{name.replace(':', '')}: {value}"] = int(weight)
    return weights or None


def bands(weights: Mapping[str, int]) -> list[list[tuple[str, ...]]]:
    """The harder half of the combinations of one value for each attribute, from its easiest tenth to its hardest."""
    by_attribute = defaultdict(list)
    for value in sorted(weights):
        by_attribute[value.partition(":")[0]].append(value)
    drawn = [tuple(pick(values, "combination", n) for values in by_attribute.values()) for n in range(_SAMPLED)]
    harder = sorted(drawn, key=lambda values: sum(weights[value] for value in values))[_SAMPLED // 2 :]
    return [harder[n * len(harder) // BANDS : (n + 1) * len(harder) // BANDS] for n in range(BANDS)]
