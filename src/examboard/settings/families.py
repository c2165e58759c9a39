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
