"""The DSPy module that optimizers tune."""

from dataclasses import replace
from typing import Any

import dspy

from programs.adapter import Hooks, WikiAdapter
from programs.environment import Environment
from programs.module import GatewayModule
from programs.page import Page

_LAYOUT = ("role", "task", "rules", "examples_in", "verbatim", "rules_last")
"""What a saved program needs besides its demos, to give the same page byte for byte."""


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
        with dspy.context(adapter=self.adapter, lm=self.adapter.environment.model.lm):
            return self.extract(paper=paper, config={"sample": sample})

    def get_lm(self) -> Any:
        return self.extract.lm or self.adapter.environment.model.lm

    def dump_state(self, json_mode: bool = True) -> dict[str, Any]:
        """DSPy's state of the page as it is now. It names no LM."""
        page = self.page
        plain = Extractor(self.adapter.environment, page).extract.dump_state(json_mode=json_mode)
        return {"extract": plain, "page": {name: getattr(page, name) for name in _LAYOUT}}

    def load_state(self, state: dict[str, Any], **options: Any) -> None:
        super().load_state(state, **options)
        if "page" in state:
            parts = {name: state["page"][name] for name in _LAYOUT}
            parts |= {"rules": tuple(parts["rules"]), "examples": self.page.examples}
            start = replace(self.adapter.start, **parts)
            self.adapter = WikiAdapter(self.adapter.environment, start, self.adapter.hooks)
