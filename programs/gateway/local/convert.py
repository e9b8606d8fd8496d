"""Turns a Llama-architecture model from safetensors into the GGUF file that llama.cpp runs."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from chembase.errors import InputError

QUANTIZATION = gguf.GGMLQuantizationType.Q8_0


def convert(snapshot: Path, target: Path) -> None:
    """Write the model in the folder `snapshot` to `target`, with 8-bit weights."""
    config = _json(snapshot / "config.json")
    tokenizer = _json(snapshot / "tokenizer.json")
    if config.get("model_type") != "llama" or not _splits_like_smollm(tokenizer):
        raise InputError(
            f"{snapshot}: only models of the SmolLM2 family can be converted.",
            fix="Download a GGUF file of the model and pass model=local/<path to it>.",
        )
    writer = gguf.GGUFWriter(target, "llama")
    _add_shape(writer, config)
    _add_tokenizer(writer, config, tokenizer)
    writer.add_chat_template(_json(snapshot / "tokenizer_config.json")["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in _tensors(snapshot):
        if name.endswith("q_proj.weight"):
            weights = _interleave(weights, config["num_attention_heads"])
        elif name.endswith("k_proj.weight"):
            weights = _interleave(weights, config["num_key_value_heads"])
        new_name = names.get_name(name, try_suffixes=(".weight",)) or name
        if weights.ndim == 1:
            writer.add_tensor(new_name, weights)
        else:
            writer.add_tensor(
                new_name, gguf.quantize(weights, QUANTIZATION), raw_dtype=QUANTIZATION
            )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _splits_like_smollm(tokenizer: dict[str, Any]) -> bool:
    steps = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    return [step["type"] for step in steps] == ["Digits", "ByteLevel"]


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokenizer(
    writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any]
) -> None:
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _tensors(snapshot: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    # Read directly, because the safetensors library cannot give bfloat16 to numpy.
    for path in sorted(snapshot.glob("*.safetensors")):
        content = np.memmap(path, dtype=np.uint8, mode="r")
        data_start = 8 + int(content[:8].view("<u8")[0])
        index = json.loads(content[8:data_start].tobytes())
        index.pop("__metadata__", None)
        for name, entry in index.items():
            start, end = entry["data_offsets"]
            raw = content[data_start + start : data_start + end]
            if entry["dtype"] == "BF16":
                values = (raw.view("<u2").astype(np.uint32) << 16).view(np.float32)
            else:
                values = raw.view({"F16": "<f2", "F32": "<f4"}[entry["dtype"]]).astype(np.float32)
            yield name, np.asarray(values).reshape(entry["shape"])


def _interleave(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """llama.cpp rotates neighbouring dimensions of a head; the hub's layout pairs its halves."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
