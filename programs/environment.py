"""What a program runs in: its topic, its model, and the papers that it may read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from chemwiki.prompt_page import split_page
from goldsets.papers import Paper
from programs.attachments import Attachments
from programs.gateway.calls import Call, Delivery, Label, Message
from programs.gateway.engine import Model, model_of
from programs.page import Page
from programs.signature import ReplySchema
from topics.profile import Profile


@dataclass(frozen=True)
class Environment:
    """All that a call needs besides a page and a paper's id. It is plain data."""

    profile: Profile
    schema: ReplySchema
    model: Model
    papers: Mapping[str, Sequence[Paper]]
    """By publication id. A program can read no other paper."""
    structured: bool = False
    series: str = ""
    attachments: Attachments = field(default_factory=Attachments)
    label_suffix: str = ""
    """Tells these calls from another model's with the same page, in the ledger."""
    system_first: bool = False
    """Whether a chat model gets the system part first, even if the paper could lead."""

    def __deepcopy__(self, memo: object) -> "Environment":
        return self  # DSPy's optimizers copy programs freely.

    def with_lm(self, lm: Any) -> "Environment":
        """The same with the model behind `lm`, which `set_lm` may have chosen."""
        if (model := model_of(lm)).backend is self.model.backend:
            return self
        return replace(self, model=model, label_suffix=f"{self.label_suffix}.other")

    @property
    def delivery(self) -> Delivery:
        usual = self.model.backend.delivery
        return usual.model_copy(update={"paper_first": False}) if self.system_first else usual

    def label(self, page: Page) -> str:
        return f"{page.id}{'.json' if self.structured else ''}{self.label_suffix}"

    def call(self, page: Page, paper_id: str, sample: int = 0) -> Call:
        """The request that the wiki would make for this page and paper."""
        parts = split_page(page.render(structured=self.structured))
        paper = self.attachments.parts(self.papers[paper_id], self.delivery)
        return Call(
            self.delivery.in_order(Message("user", (*paper, parts.task)), parts.system),
            sample=sample,
            series=self.series,
            schema=self.schema.json_schema if self.structured else None,
            table_of=None if self.structured else self.profile,
            label=Label(self.label(page), paper_id),
        )


def sampled(call: Call, lm: Any) -> Call:
    """The call as a copy of an LM asks for it. An optimizer gets different replies that way."""
    sample = lm.kwargs.get("rollout_id", call.sample)
    return replace(call, sample=sample, temperature=lm.kwargs.get("temperature"))
