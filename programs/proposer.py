"""The adapter for DSPy's own proposers, whose signatures each have one text output."""

import re
from typing import Any

import dspy
from dspy.utils.exceptions import AdapterParseError


class ProposerAdapter(dspy.ChatAdapter):
    """Takes a reply that ignores the field markers as the answer, instead of buying another."""

    def __init__(self) -> None:
        super().__init__(use_json_adapter_fallback=False)

    def __call__(
        self,
        lm: Any,
        lm_kwargs: dict[str, Any],
        signature: Any,
        demos: list[Any],
        inputs: dict[str, Any],
    ) -> list[dict[str, Any]]:
        try:
            return list(super().__call__(lm, lm_kwargs, signature, demos, inputs))
        except AdapterParseError as error:
            text = re.sub(r"\[\[ ## \w+ ## \]\]", "", error.lm_response).strip()
            return [dict.fromkeys(signature.output_fields, text)]
