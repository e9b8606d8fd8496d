"""The DSPy adapter that sends a page as the wiki would, and reads the reply as the wiki would."""

from collections.abc import Callable
from functools import partial
from typing import Any

import dspy

from chembase.errors import InputError
from metrics.scoring.scorer import Answer
from programs.environment import Environment, sampled
from programs.page import Page, WorkedExample
from programs.proposer import UNREADABLE
from programs.replies import no_answer, read_answer
from programs.signature import untyped


class Hooks:
    """How a search takes part in a program's calls. By default every page is sent as it is."""

    def example_for(self, paper: str) -> WorkedExample | None:
        """The worked example that stands in for a paper which an optimizer picks as a demo."""
        return None

    def vetted(self, page: Page) -> Page:
        """What becomes of a page whose instructions a proposer wrote."""
        return page

    def admits(self, page: Page) -> bool:
        """Whether a page may be sent at all."""
        return True

    def answer(self, paper: str, ask: Callable[[], Answer]) -> Answer:
        """The model's answer, or what stands in for it if the provider refuses the paper."""
        return ask()

    def on_send(self, page: Page) -> None: ...

    def on_answer(self, page: Page, paper: str, answer: Answer) -> None: ...


class WikiAdapter(dspy.Adapter):
    """Turns a signature's instructions and demos into a page. It adds nothing to that page."""

    def __init__(self, environment: Environment, start: Page, hooks: Hooks) -> None:
        super().__init__()
        self.environment, self.start, self.hooks = environment, start, hooks
        self.signature = environment.schema.signature.with_instructions(start.instructions)

    def __deepcopy__(self, memo: object) -> "WikiAdapter":
        return self

    def page(self, signature: Any, demos: list[Any]) -> Page:
        """The page that a predictor with this signature and these demos sends."""
        if _types(signature) != _types(self.signature):
            raise InputError(
                "The signature's fields are not those of the topic, so it has no page.",
                fix="Change its instructions alone. The fields follow from the profile.",
            )
        page = self.start
        # DSPy strips and dedents instructions, so an unchanged page is not rebuilt from them.
        text = signature.instructions
        if text != self.signature.instructions and UNREADABLE not in text:
            page = self.hooks.vetted(page.with_instructions(text))
        return page.edited(examples=tuple(filter(None, map(self._example, demos))))

    def __call__(
        self,
        lm: Any,
        lm_kwargs: dict[str, Any],
        signature: Any,
        demos: list[Any],
        inputs: dict[str, Any],
    ) -> list[dict[str, Any]]:
        """Asks for one paper. An unreadable reply is an empty table, which the metric explains."""
        environment, paper = self.environment.with_lm(lm), inputs["paper"]
        if paper not in environment.papers:
            raise InputError(
                f"This program cannot read the paper {paper!r:.60}.",
                fix="Its input is the id of a training or validation paper.",
            )
        page = self.page(signature, demos)
        answer = no_answer("The prompt is too long or contradicts the wiki, and was not sent.")
        if self.hooks.admits(page):
            sent = page.for_paper(paper)
            self.hooks.on_send(sent)
            call = sampled(environment.call(sent, paper, lm_kwargs.get("sample", 0)), lm)
            read = partial(read_answer, structured=environment.structured, sample=call.sample)
            answer = self.hooks.answer(
                paper, lambda: read(environment.model.ask(call), environment.profile)
            )
            if environment is self.environment:
                self.hooks.on_answer(page, paper, answer)
        return [dict(environment.schema.prediction(answer).items())]

    def _example(self, demo: Any) -> WorkedExample | None:
        if "excerpt" in demo:
            rows = untyped(self.environment.schema.typed(demo["experiments"]))
            return WorkedExample(demo["excerpt"], rows, demo["paper"])
        # Any other demo holds rows for a whole paper. The page gets an excerpt with the curators'.
        return self.hooks.example_for(demo["paper"])


def _types(signature: Any) -> dict[str, Any]:
    return {name: field.annotation for name, field in signature.fields.items()}
