"""The DSPy module that optimizers tune."""

from typing import Any

import dspy

from programs.adapter import Bench, WikiAdapter
from programs.page import Page


class Extractor(dspy.Module):
    """Reads the paper with a given id. Its instructions and demos are a prompt page."""

    def __init__(self, bench: Bench, page: Page) -> None:
        super().__init__()
        self.adapter = WikiAdapter(bench, page)
        self.extract = dspy.Predict(self.adapter.signature)
        self.extract.demos = [bench.demo(example) for example in page.examples]

    @property
    def page(self) -> Page:
        return self.adapter.page(self.extract.signature, self.extract.demos)

    def forward(self, paper: str, sample: int = 0) -> Any:
        # Set here and not globally, where it would also take over the optimizers' own proposers.
        with dspy.context(adapter=self.adapter, lm=self.adapter.bench.model.lm):
            return self.extract(paper=paper, config={"sample": sample})
