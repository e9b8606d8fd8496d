"""The model that writes proposals, and the adapter that reads them."""

import re
from collections.abc import Callable
from typing import Any

import dspy
from dspy.utils.exceptions import AdapterParseError

from programs.gateway.engine import Model

UNREADABLE = "(The proposal could not be read.)"
"""DSPy's optimizers need some text. A program with this in its instructions is left as it was."""
_DECLINED = re.compile(r"(?:I.m |I am )?sorry\b|I (?:can.t|cannot|am unable|won.t)\b", re.I)


class ProposerAdapter(dspy.ChatAdapter):
    """Takes a reply that ignores the field markers as the answer, instead of buying another."""

    def __init__(self, on_unreadable: Callable[[], None] = lambda: None) -> None:
        super().__init__(use_json_adapter_fallback=False)
        self._on_unreadable = on_unreadable

    def __deepcopy__(self, memo: object) -> "ProposerAdapter":
        return self

    def parse(self, signature: Any, completion: str) -> dict[str, Any]:
        outputs = signature.output_fields
        try:
            fields: dict[str, Any] = super().parse(signature, completion)
        except AdapterParseError:
            text = re.sub(r"\[\[ ## \w+ ## \]\]", "", completion).strip()
            text = "" if _DECLINED.match(text) else text
            fields = {name: text if f.annotation is str else {} for name, f in outputs.items()}
        unusable = [name for name, value in fields.items() if not _has_words(value)]
        # COPRO also asks for an output prefix, which no page uses.
        if any(not name.endswith("prefix_for_output_field") for name in unusable):
            self._on_unreadable()
        return fields | {n: UNREADABLE for n in unusable if outputs[n].annotation is str}


class Proposer:
    """The model that writes a search's proposals."""

    def __init__(self, model: Model, on_unreadable: Callable[[], None]) -> None:
        self.lm, self.adapter = model.lm, ProposerAdapter(on_unreadable)
        self.on_unreadable = on_unreadable
        self.name, self.input_limit = model.backend.name, model.backend.input_limit
        self.is_embedded = model.backend.delivery.api == "embedded"

    def ask(self, signature: Any, **inputs: Any) -> Any:
        """One call. An output that cannot be read is `UNREADABLE`."""
        with dspy.context(adapter=self.adapter, lm=self.lm):
            return dspy.Predict(signature)(**inputs)


def _has_words(value: object) -> bool:
    return bool(re.search(r"[^\W\d]{2}", str(value)))
