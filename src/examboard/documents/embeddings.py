"""Compute sentence embeddings with a small multilingual BERT, run in NumPy from its safetensors weights."""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path
from scipy.special import erf, softmax

from examboard.errors import ExamboardError, needs_extra
from examboard.hashing import digest
from examboard.progress import Progress

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
COMMIT = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
# The model was trained on no more tokens than this. A longer text is the mean of its windows.
_WINDOW, _MAX_WINDOWS = 126, 8

Vectors = NDArray[np.float32]


class Embedder:
    """Turns texts into vectors of unit length, and caches them in a file that can be deleted at any time."""

    def __init__(self, folder: Path | None = None) -> None:
        self._path = (folder or user_cache_path("examboard")) / "embeddings-v1.sqlite"

    def embed(self, texts: Sequence[str]) -> Vectors:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        vectors = []
        with closing(sqlite3.connect(self._path, timeout=60)) as cache, Progress("Embedding", len(texts)) as progress:
            cache.execute("CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB)")
            for text in texts:
                key = digest(COMMIT, text)
                row = cache.execute("SELECT vector FROM vectors WHERE text = ?", (key,)).fetchone()
                if row is None:
                    row = (self._vector(text).tobytes(),)
                    with cache:
                        cache.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?)", (key, *row))
                vectors.append(np.frombuffer(row[0], np.float32))
                progress.update(len(vectors))
        return np.array(vectors)

    def _vector(self, text: str) -> Vectors:
        """Embed one text as the normalised mean of its token vectors."""
        first, *tokens, last = self._model[0].encode(text).ids
        starts = range(0, max(1, min(len(tokens), _WINDOW * _MAX_WINDOWS)), _WINDOW)
        total = sum(self._encode([first, *tokens[at : at + _WINDOW], last]).sum(axis=0) for at in starts)
        return np.asarray(total / np.linalg.norm(total), dtype=np.float32)

    def _encode(self, tokens: list[int]) -> Vectors:
        """Run BERT's forward pass (Devlin et al., 2019), and return a vector for each token."""
        _, config, weights = self._model

        def dense(x: Any, name: str) -> Any:
            return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

        def layer_norm(x: Any, name: str) -> Any:
            x = (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + config["layer_norm_eps"])
            return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

        word, place, kind = (weights[f"embeddings.{n}_embeddings.weight"] for n in ("word", "position", "token_type"))
        x = layer_norm(word[tokens] + place[: len(tokens)] + kind[0], "embeddings")
        for layer in (f"encoder.layer.{n}" for n in range(config["num_hidden_layers"])):
            parts = (dense(x, f"{layer}.attention.self.{name}") for name in ("query", "key", "value"))
            q, k, v = (part.reshape(len(x), config["num_attention_heads"], -1).swapaxes(0, 1) for part in parts)
            attended = (softmax(q @ k.swapaxes(1, 2) / q.shape[2] ** 0.5, axis=2) @ v).swapaxes(0, 1).reshape(x.shape)
            x = layer_norm(x + dense(attended, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
            hidden = dense(x, f"{layer}.intermediate.dense")
            gelu = hidden * (1 + erf(hidden / 2**0.5)) / 2
            x = layer_norm(x + dense(gelu, f"{layer}.output.dense"), f"{layer}.output")
        return np.asarray(x, dtype=np.float32)

    @cached_property
    def _model(self) -> tuple[Any, dict[str, Any], dict[str, Vectors]]:
        """The tokenizer, configuration and weights, downloaded on first use."""
        with needs_extra("embeddings", "Retrieving passages or measuring distances"):
            from tokenizers import Tokenizer
        from huggingface_hub import hf_hub_download
        from safetensors.numpy import load_file

        try:
            names = ("tokenizer.json", "config.json", "model.safetensors")
            words, config, weights = (hf_hub_download(REPOSITORY, name, revision=COMMIT) for name in names)
        except Exception as error:  # The hub's client raises its HTTP library's errors as well as its own.
            raise ExamboardError(f"{REPOSITORY} could not be downloaded: {error}\nCheck the connection.") from None
        tokenizer = Tokenizer.from_file(words)
        tokenizer.truncation = tokenizer.padding = None
        return tokenizer.compile(), json.loads(Path(config).read_bytes()), load_file(weights)
