"""The family of a well-known model, from its id."""

import re

# The first match wins, so a derived model's maker comes before the base that its name mentions.
_PATTERNS = {
    "deepseek": r"deepseek",
    "nemotron": r"nemotron",
    "olmo": r"olmo|olmoe",
    "smollm": r"smollm",
    "granite": r"granite",
    "claude": r"claude",
    "gemini": r"gemini|gemma|codegemma",
    "qwen": r"qwen|qwq",
    "mistral": r"mistral|mixtral|ministral|magistral|codestral|devstral|pixtral",
    "llama": r"llama|codellama",
    "gpt": r"gpt(?=-?\d|-oss)|chatgpt|^o\d",
    "phi": r"phi",
    "grok": r"grok",
    "command": r"command(?=-[ar])",
    "kimi": r"kimi",
    "glm": r"glm|chatglm",
    "minimax": r"minimax",
}


def known_family(model_id: str) -> str | None:
    name = model_id.lower().replace("\\", "/").rsplit("/", 1)[-1]
    for family, pattern in _PATTERNS.items():
        if re.search(rf"(?<![a-z])(?:{pattern})(?![a-z])", name):
            return family
    return None


def family_of(model_id: str, declared: str | None = None) -> str:
    """The declared family, or else the known one, or else the id. A declared one may be a base model's id."""
    if declared and re.search(r"\d", declared) and re.search(r"[-:/]", declared):
        declared = known_family(declared) or declared
    return (declared or known_family(model_id) or model_id).casefold()
