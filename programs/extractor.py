"""The DSPy module that optimizers tune."""

from typing import Any

import dspy

from programs.adapter import Hooks, WikiAdapter
from programs.environment import Environment
from programs.page import Page


class Extractor(dspy.Module):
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
