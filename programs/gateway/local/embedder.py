"""Sentence embeddings from a small ONNX model, with no key."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from chembase.errors import ProviderError

MODEL = "Xenova/all-MiniLM-L6-v2"
# The length that the model was trained on. A longer text is the mean of its pieces.
_PIECE_TOKENS = 256
_LONGEST_TEXT = 50_000


class LocalEmbedder:
    def __init__(self) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(_file("tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        weights = _file("onnx/model.onnx")
        self._session = onnxruntime.InferenceSession(weights, providers=["CPUExecutionProvider"])
        self._vector = lru_cache(maxsize=4096)(self._embed)

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float64]:
        return np.stack([self._vector(text[:_LONGEST_TEXT]) for text in texts])

    def _embed(self, text: str) -> NDArray[np.float64]:
        opening, *tokens, closing = self._tokenizer.encode(text).ids
        states = []
        for start in range(0, max(len(tokens), 1), _PIECE_TOKENS - 2):
            ids = np.array(
                [[opening, *tokens[start : start + _PIECE_TOKENS - 2], closing]], np.int64
            )
            inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            states.append(self._session.run(None, inputs)[0][0])
        return np.asarray(np.concatenate(states).mean(axis=0), dtype=np.float64)


def _file(name: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(MODEL, name), str):
        return cached
    try:
        return str(hf_hub_download(MODEL, name))
    except Exception as error:
        raise ProviderError(
            f"{MODEL}, which compares prose, could not be downloaded from huggingface.co "
            f"({type(error).__name__}).",
            fix="Check the network, or pass --no-embeddings.",
        ) from None
