"""How much of an exam each form gets, from the `capabilities` and `kinds` settings."""

from difflib import get_close_matches

from examboard.errors import InputError
from examboard.graders.judges.open_answers import FALSE_PREMISE
from examboard.kinds import FORMS, KINDS
from examboard.settings.schema import Settings
from examboard.vocabulary import Capability


def form_weights(settings: Settings) -> dict[str, float]:
    """Each form's weight. Knowledge is shared out by `kinds`, and any other capability equally among its forms."""
    refuse_unknown_kinds(settings)
    # A tie in a bank's plan goes to the earlier form.
    weights = {name: 0.0 for each in Capability for name, form in FORMS.items() if form.capability is each}
    for kind, weight in settings.kinds.items():
        weights[kind] = settings.capabilities.get(Capability.KNOWLEDGE, 0) * weight
    if not settings.brief:
        weights[FALSE_PREMISE] = weights["open"] * settings.false_premises
        weights["open"] -= weights[FALSE_PREMISE]
    for capability, weight in settings.capabilities.items():
        if capability is not Capability.KNOWLEDGE:
            forms = [name for name, form in FORMS.items() if form.capability is capability]
            for name in forms:
                weights[name] += weight * sum(settings.kinds.values()) / len(forms)
    return {name: weight for name, weight in weights.items() if weight}


def refuse_unknown_kinds(settings: Settings) -> None:
    for name in settings.kinds:
        if name not in KINDS:
            close = get_close_matches(name.lower(), KINDS, n=1)
            hint = f" Did you mean {close[0]}?" if close else ""
            raise InputError(f"params.yaml needs mending:\n  kinds: {name!r} is not one of {', '.join(KINDS)}.{hint}")
