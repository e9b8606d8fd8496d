"""The DSPy adapter that sends a page as the wiki would, and reads the reply as the wiki would."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import dspy

from chemwiki.prompt_page import split_page
from goldsets.papers import Paper
from programs.attachments import Reading
from programs.gateway.calls import Call, Label, Message
from programs.gateway.engine import Model
from programs.page import Page, WorkedExample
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
        if signature.instructions != self.signature.instructions:
            page = page.with_instructions(signature.instructions)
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
        answer = no_answer("The prompt is too long for the model, and was not sent.")
        if bench.admits(page):
            sample = lm_kwargs.get("sample", 0)
            reply = bench.model.ask(bench.call(page, inputs["paper"], sample))
            answer = read_answer(reply, bench.profile, structured=bench.structured, sample=sample)
        sections = bench.schema.sections.model_validate(answer.extraction.sections)
        experiments = bench.schema.typed(answer.extraction.rows)
        return [{"sections": sections, "experiments": experiments, "answer": answer}]

    def _example(self, demo: Any) -> WorkedExample | None:
        if "excerpt" in demo:
            return WorkedExample(demo["excerpt"], untyped(demo["experiments"]), demo["paper"])
        # A bootstrapped demo holds the model's rows for a whole paper. The page gets the curators'.
        return self.bench.example_for(demo["paper"])
