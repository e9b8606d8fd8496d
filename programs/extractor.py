"""The DSPy module that optimizers tune."""

from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

import dspy

from chembase.errors import InputError
from programs.adapter import Hooks, WikiAdapter
from programs.environment import Environment
from programs.gateway.calls import Halt
from programs.gateway.engine import model_of
from programs.module import GatewayModule
from programs.page import Page

_LAYOUT = ("role", "task", "rules", "examples_in", "verbatim", "rules_last")
"""What a saved program needs besides its demos, to give the same page byte for byte."""


def following_context(default: Any) -> AbstractContextManager[None]:
    """In this block an extractor obeys a `dspy.context(lm=...)` that replaces the LM `default`.

    With None, as outside any such block, it keeps to its own model.
    """
    block: AbstractContextManager[None] = dspy.context(chemprompt_default_lm=default)
    return block


class Extractor(GatewayModule):
    """Reads the paper with a given id. Its instructions and demos are a prompt page."""

    def __init__(self, environment: Environment, page: Page, hooks: Hooks | None = None) -> None:
        super().__init__()
        self.adapter = WikiAdapter(environment, page, hooks or Hooks())
        self.extract = dspy.Predict(self.adapter.signature)
        self.extract.demos = [environment.schema.demo(example) for example in page.examples]

    @property
    def page(self) -> Page:
        return self.adapter.page(self.extract.signature, self.extract.demos)

    def forward(self, paper: str, sample: int = 0) -> Any:
        # Set here and not globally, where it would also take over the optimizers' own proposers.
        with dspy.context(adapter=self.adapter, lm=self._lm_in_context()):
            return self.extract(paper=paper, config={"sample": sample})

    def get_lm(self) -> Any:
        return self.extract.lm or self.adapter.environment.model.lm

    def _lm_in_context(self) -> Any:
        own, asked = self.adapter.environment.model.lm, dspy.settings.lm
        default = dspy.settings.get("chemprompt_default_lm")
        if self.extract.lm or default is None or asked is None or asked is default:
            return own
        try:
            model = model_of(asked)
        except InputError as error:
            raise Halt(error) from None
        # A copy of the default asks for other sampling. In a run, its model is the proposer.
        return own.copy(**asked.kwargs) if model is model_of(default) else asked

    @property
    def _topic(self) -> dict[str, Any]:
        profile = self.adapter.environment.profile
        return {"name": profile.topic, "columns": list(profile.by_name)}

    def dump_state(self, json_mode: bool = True) -> dict[str, Any]:
        """DSPy's state of the page as it is now. It names no LM."""
        page = self.page
        plain = Extractor(self.adapter.environment, page).extract.dump_state(json_mode=json_mode)
        layout = {name: getattr(page, name) for name in _LAYOUT}
        return {"extract": plain, "page": layout, "topic": self._topic}

    def load_state(self, state: dict[str, Any], **options: Any) -> None:
        if (saved := state.get("topic", self._topic)) != self._topic:
            theirs, ours = (
                f"{t['name']} ({', '.join(t['columns'])})" for t in (saved, self._topic)
            )
            raise InputError(
                f"The saved program is for {theirs}, and this one for {ours}.",
                fix="Load it in a task with the topic and the columns that it was tuned for.",
            )
        super().load_state(state, **options)
        if "page" in state:
            parts = {name: state["page"][name] for name in _LAYOUT}
            parts |= {"rules": tuple(parts["rules"]), "examples": self.page.examples}
            start = replace(self.adapter.start, **parts)
            self.adapter = WikiAdapter(self.adapter.environment, start, self.adapter.hooks)
