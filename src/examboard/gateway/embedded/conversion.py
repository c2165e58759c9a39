"""Safetensors to GGUF for the catalogue's three architectures, in NumPy, so that no torch is needed."""

import json
import math
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from examboard.gateway.embedded.catalogue import Recipe

Config = dict[str, Any]
Tensor = NDArray[Any]

_ARCHITECTURES = {
    "llama": gguf.MODEL_ARCH.LLAMA,
    "granitemoehybrid": gguf.MODEL_ARCH.GRANITE,
    "olmo2": gguf.MODEL_ARCH.OLMO2,
}
_ROWS_PER_BLOCK = 4096


def convert(source: Path, target: Path, recipe: Recipe, report: Callable[[int, int], None]) -> None:
    """Write the checkpoint in the folder `source` as one quantized GGUF file, a tensor at a time."""
    config = _read_json(source / "config.json")
    architecture = _ARCHITECTURES[config["model_type"]]
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture], use_temp_file=True)
    _describe_model(writer, config)
    _describe_tokenizer(writer, config, source, recipe.pre_tokenizer)
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    stored = [(path, name) for path in sorted(source.glob("*.safetensors")) for name in _tensor_names(path)]
    # The default place for temporary files is often in memory.
    with tempfile.SpooledTemporaryFile(max_size=1, dir=str(target.parent)) as writer.temp_file:
        for done, (path, stored_name) in enumerate(stored, start=1):
            # Opened anew for each tensor, so that the pages already read are let go.
            with safe_open(path, framework="numpy") as file:
                whole = file.get_tensor(stored_name)
            for name, tensor in _rearranged(stored_name, whole, config):
                gguf_name = names.get_name(name, try_suffixes=(".weight",))
                assert gguf_name, f"no GGUF name for {name}"
                _add_tensor(writer, gguf_name, tensor, recipe.quantization)
            report(done, len(stored))
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    writer.close()


def _read_json(path: Path) -> Config:
    content: Config = json.loads(path.read_text(encoding="utf-8"))
    return content


def _tensor_names(path: Path) -> list[str]:
    with safe_open(path, framework="numpy") as file:
        return sorted(file.keys())


def _rearranged(name: str, tensor: Tensor, config: Config) -> Iterator[tuple[str, Tensor]]:
    """A checkpoint's tensor under the names and in the layout that llama.cpp expects."""
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    part = name.split(".")[-2]
    if part in heads and config["model_type"] != "olmo2":
        # llama.cpp rotates adjacent rows of a head; the checkpoint pairs its two halves.
        yield name, tensor.reshape(heads[part], 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
    elif part == "input_linear":
        for half, rows in zip(("gate_proj", "up_proj"), np.split(tensor, 2), strict=True):
            yield name.replace("shared_mlp.input_linear", f"mlp.{half}"), rows
    else:
        yield name.replace("shared_mlp.output_linear", "mlp.down_proj"), tensor


def _add_tensor(writer: gguf.GGUFWriter, name: str, tensor: Tensor, quantization: str) -> None:
    if tensor.ndim == 1:
        writer.add_tensor(name, tensor.astype(np.float32))
        return
    # The vocabulary's matrices suffer most from four bits.
    form = gguf.GGMLQuantizationType[quantization if name.startswith("blk.") else "Q8_0"]
    blocks = np.array_split(tensor, math.ceil(len(tensor) / _ROWS_PER_BLOCK))
    packed = np.concatenate([gguf.quants.quantize(block.astype(np.float32), form) for block in blocks])
    writer.add_tensor(name, packed, raw_dtype=form)


def _describe_model(writer: gguf.GGUFWriter, config: Config) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config.get("shared_intermediate_size") or config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_vocab_size(config["vocab_size"])
    if config["model_type"] == "granitemoehybrid":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def _describe_tokenizer(writer: gguf.GGUFWriter, config: Config, source: Path, pre_tokenizer: str) -> None:
    tokenizer = _read_json(source / "tokenizer.json")
    tokens = [f"[PAD{index}]" for index in range(config["vocab_size"])]
    types = [gguf.TokenType.UNUSED] * len(tokens)
    for token, index in tokenizer["model"]["vocab"].items():
        tokens[index], types[index] = token, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = added["content"]
        types[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer)
    writer.add_token_list(tokens)
    writer.add_token_types(types)
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    special = _read_json(source / "tokenizer_config.json")
    writer.add_bos_token_id(tokens.index(special["bos_token"]))
    writer.add_eos_token_id(tokens.index(special["eos_token"]))
    writer.add_add_bos_token(False)
    template = source / "chat_template.jinja"
    writer.add_chat_template(template.read_text(encoding="utf-8") if template.exists() else special["chat_template"])
