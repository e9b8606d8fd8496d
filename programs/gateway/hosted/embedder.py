"""Embeddings through litellm. They pass the gateway, so they are stored and paid for once."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import litellm
import numpy as np
from numpy.typing import NDArray

from programs.gateway.calls import EMBEDDING, Call, Halt, Label, Message, Quote
from programs.gateway.gateway import Gateway
from programs.gateway.hosted.backend import HostedBackend
from programs.gateway.hosted.deployment import Deployment
from programs.gateway.hosted.protocols import Received, Unfinished
from programs.gateway.options import ModelOptions

# Within the 8,192 tokens of OpenAI's models, even for text that is dense with formulas.
_LONGEST_TEXT = 16_000
# So many of those stay within the 300,000 tokens of one request.
_MOST_TEXTS = 36


class _EmbeddingBackend(HostedBackend):
    """Its reply is the vectors, as JSON."""

    def endpoint(self, call: Call) -> object:
        return [EMBEDDING, super().endpoint(call)]

    def quote(self, call: Call) -> Quote | None:
        quote = super().quote(call)
        return quote and replace(quote, usd_per_output_token=0.0, max_output_tokens=1)

    def send(self, call: Call, deployment: Deployment, params: dict[str, Any]) -> Received:
        response = litellm.embedding(input=list(call.messages[0].parts), **params)
        vectors = [item["embedding"] for item in sorted(response.data, key=lambda i: i["index"])]
        tokens = getattr(response.usage, "prompt_tokens", 0) or self.count_tokens(call)
        if len(vectors) != len(call.messages[0].parts) or not all(vectors):
            raise Unfinished("the reply lacks a vector")
        return Received(json.dumps(vectors), "stop", tokens, 0, None)


class HostedEmbedder:
    def __init__(self, options: ModelOptions, gateway: Gateway) -> None:
        self._backend, self._gateway = _EmbeddingBackend(options), gateway
        gateway.require_price(self._backend)

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float64]:
        cut = tuple(text[:_LONGEST_TEXT] for text in texts)
        batches = (cut[start : start + _MOST_TEXTS] for start in range(0, len(cut), _MOST_TEXTS))
        return np.array([v for batch in batches for v in self._vectors(batch)], dtype=np.float64)

    def _vectors(self, texts: tuple[str, ...]) -> Any:
        call = Call((Message("user", texts),), label=Label(EMBEDDING), embeds=True)
        try:
            return json.loads(self._gateway.ask(self._backend, call).text)
        except Exception as error:
            raise Halt(error) from None  # This runs inside the metric, and must not become a score.
