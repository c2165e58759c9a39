"""The models that examboard converts itself, and the record of where any model's weights are."""

from dataclasses import dataclass
from pathlib import Path

# Raise it whenever a conversion would give other bytes: it is part of each call's key.
CONVERSION_VERSION = 1


@dataclass(frozen=True)
class Recipe:
    """How to convert one repository: the commit, the quantization, and llama.cpp's name for its pre-tokenizer."""

    revision: str
    quantization: str
    pre_tokenizer: str


# Their makers publish these as safetensors, so they are converted here.
CATALOGUE = {
    "ibm-granite/granite-4.0-350m": Recipe("bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2", "Q8_0", "dbrx"),
    "HuggingFaceTB/SmolLM2-135M-Instruct": Recipe("12fd25f77366fa6b3b4b768ec3050bf629380bac", "Q8_0", "smollm"),
    "HuggingFaceTB/SmolLM2-360M-Instruct": Recipe("a10cc1512eabd3dde888204e902eca88bddb4951", "Q8_0", "smollm"),
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": Recipe("31b70e2e869a7173562077fd711b654946d38674", "Q4_0", "smollm"),
    "allenai/OLMo-2-0425-1B-Instruct": Recipe("48d788eca847d4d7548f375ad03d3c9312f6139e", "Q4_0", "dbrx"),
}


@dataclass(frozen=True)
class Weights:
    """One model's files, and the `identity` that stands for them in the keys of its calls."""

    identity: str
    # The user's own file, or the folder that appears, whole, once a repository has been fetched.
    path: Path
    repository: str | None = None
    commit: str | None = None
    selector: str = ""

    def files(self) -> list[Path]:
        """The model's GGUF file, or all its shards."""
        return list(self.path.glob("*.gguf")) if self.repository else [self.path]
