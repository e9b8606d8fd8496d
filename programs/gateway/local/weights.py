"""Finds the embedded model's weights, downloading and converting them the first time."""

import sys
from pathlib import Path

from chembase.errors import InputError, ProviderError
from chembase.files import user_cache, write_atomically

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"


def model_source(name: str) -> str:
    """The hub id or GGUF path in `local`, `local/<hub id>` or `local/<path>`."""
    source = name.partition("/")[2] or DEFAULT_MODEL
    return source if "/" in source or is_file(source) else f"HuggingFaceTB/{source}"


def is_file(source: str) -> bool:
    return source.lower().endswith(".gguf")


def gguf_file(source: str) -> Path:
    if is_file(source):
        path = Path(source).expanduser()
        if not path.is_file():
            raise InputError(
                f"{path}: no such GGUF file.", fix="Check the path after model=local/."
            )
        return path
    path = user_cache() / "models" / f"{source.replace('/', '--')}.Q8_0.gguf"
    if not path.is_file():
        from programs.gateway.local.convert import convert

        print(f"Downloading and converting {source}. This happens once.", file=sys.stderr)
        snapshot = _download(source)
        write_atomically(path, lambda draft: convert(snapshot, draft))
    return path


def _download(hub_id: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(hub_id, allow_patterns=["*.json", "model*.safetensors"]))
    except Exception as error:
        raise ProviderError(
            f"{hub_id} could not be downloaded from huggingface.co ({type(error).__name__}).",
            fix="Check the name and the network, or pass model=local/<path to a GGUF file>.",
        ) from None
