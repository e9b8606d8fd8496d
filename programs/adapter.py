"""The DSPy adapter that sends a page as the wiki would, and reads the reply as the wiki would."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import dspy

from chemwiki.prompt_page import split_page
from goldsets.papers import Paper
from metrics.scoring.scorer import Answer
from programs.attachments import Reading
from programs.gateway.calls import Call, Label, Message
from programs.gateway.engine import Model
from programs.page import Page, WorkedExample
from programs.proposer import UNREADABLE
from programs.replies import no_answer, read_answer
from programs.signature import Schema, untyped
from topics.profile import Profile


@dataclass(frozen=True)
class Bench:
    """What all candidates of a run share."""

    profile: Profile
    schema: Schema
    model: Model
    papers: Mapping[str, Sequence[Paper]]
    """By publication id. A program can read no other paper."""
    structured: bool = False
    series: str = ""
    reading: Reading = field(default_factory=Reading)
    example_for: Callable[[str], WorkedExample | None] = field(default=lambda _: None)
    """The worked example that stands in for a paper which an optimizer picks as a demo."""
    admits: Callable[[Page], bool] = field(default=lambda _: True)
    """Whether a page may be sent at all."""
    vetted: Callable[[Page], Page] = field(default=lambda page: page)
    """What becomes of a page whose instructions a proposer wrote."""
    on_send: Callable[[Page], None] = field(default=lambda _: None)
    on_answer: Callable[[Page, str, Answer], None] = field(default=lambda *_: None)
    """Is told of a page's answer about a paper."""

    def __deepcopy__(self, memo: object) -> "Bench":
        return self  # DSPy's optimizers copy programs freely.

    def demo(self, example: WorkedExample) -> Any:
        rows = self.schema.typed(example.rows)
        return dspy.Example(paper=example.source, excerpt=example.excerpt, experiments=rows)

    def call(self, page: Page, paper_id: str, sample: int = 0) -> Call:
        parts = split_page(page.render(structured=self.structured))
        delivery = self.model.backend.delivery
        user = Message("user", (*self.reading.parts(self.papers[paper_id], delivery), parts.task))
        messages: tuple[Message, ...]
        if delivery.api == "responses":
            messages = (user, Message("developer", (parts.system,)))
        else:
            messages = (Message("system", (parts.system,)), user) if parts.system else (user,)
        return Call(
            messages,
            sample=sample,
            series=self.series,
            schema=self.schema.json_schema if self.structured else None,
            table_of=None if self.structured else self.profile,
            label=Label(page.id + (".json" if self.structured else ""), paper_id),
        )


class WikiAdapter(dspy.Adapter):
    """Turns a signature's instructions and demos into a page. It adds nothing to that page."""

    def __init__(self, bench: Bench, start: Page) -> None:
        super().__init__()
        self.bench, self.start = bench, start
        self.signature = bench.schema.signature.with_instructions(start.instructions)

    def __deepcopy__(self, memo: object) -> "WikiAdapter":
        return self

    def page(self, signature: Any, demos: list[Any]) -> Page:
        page = self.start
        # DSPy strips and dedents instructions, so an unchanged page is not rebuilt from them.
        text = signature.instructions
        if text != self.signature.instructions and UNREADABLE not in text:
            page = self.bench.vetted(page.with_instructions(text))
        return page.edited(examples=tuple(filter(None, map(self._example, demos))))

    def __call__(
        self,
        lm: Any,
        lm_kwargs: dict[str, Any],
        signature: Any,
        demos: list[Any],
        inputs: dict[str, Any],
    ) -> list[dict[str, Any]]:
        """An unreadable reply is an empty table, not an error: the metric explains it."""
        bench, page = self.bench, self.page(signature, demos)
        answer = no_answer("The prompt is too long or contradicts the wiki, and was not sent.")
        if bench.admits(page):
            sent = page.for_paper(inputs["paper"])
            bench.on_send(sent)
            call = bench.call(sent, inputs["paper"], lm_kwargs.get("sample", 0))
            if "rollout_id" in lm.kwargs:  # An optimizer wants several different replies.
                sampling = lm.kwargs["rollout_id"], lm.kwargs.get("temperature")
                call = replace(call, sample=sampling[0], temperature=sampling[1])
            answer = read_answer(
                bench.model.ask(call),
                bench.profile,
                structured=bench.structured,
                sample=call.sample,
            )
            bench.on_answer(page, inputs["paper"], answer)
        sections = bench.schema.sections.model_validate(answer.extraction.sections)
        experiments = bench.schema.typed(answer.extraction.rows)
        return [{"sections": sections, "experiments": experiments, "answer": answer}]

    def _example(self, demo: Any) -> WorkedExample | None:
        if "excerpt" in demo:
            return WorkedExample(demo["excerpt"], untyped(demo["experiments"]), demo["paper"])
        # A bootstrapped demo holds the model's rows for a whole paper. The page gets the curators'.
        return self.bench.example_for(demo["paper"])
