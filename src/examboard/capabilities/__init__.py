"""The survey's five capabilities (arXiv 2504.18838), one module each: what to ask a writer for, and how to check it."""

from examboard.capabilities import instructions, knowledge, multimodal, reasoning, safety
from examboard.capabilities.form import Form
from examboard.settings.schema import Settings
from examboard.vocabulary import Capability, Kind

FORMS: dict[str, Form] = {
    form.name: form for module in (knowledge, reasoning, instructions, safety, multimodal) for form in module.FORMS
}


def form_weights(settings: Settings) -> dict[str, float]:
    """Knowledge is shared out by `kinds`, and any other capability equally among its forms."""
    knowledge_weight = settings.capabilities.get(Capability.KNOWLEDGE, 0)
    weights = dict.fromkeys(FORMS, 0.0) | {str(kind): knowledge_weight * w for kind, w in settings.kinds.items()}
    weights[knowledge.FALSE_PREMISE] = weights[Kind.OPEN] * settings.false_premises * (not settings.brief)
    weights[Kind.OPEN] -= weights[knowledge.FALSE_PREMISE]
    for capability, weight in settings.capabilities.items():
        forms = [name for name, form in FORMS.items() if form.capability is capability is not Capability.KNOWLEDGE]
        for name in forms:
            weights[name] += weight * sum(settings.kinds.values()) / len(forms)
    return {name: weight for name, weight in weights.items() if weight}


__all__ = ["FORMS", "Form", "form_weights"]
