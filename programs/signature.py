"""The typed DSPy signature that a profile generates, and the predictions that fit it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import dspy
from pydantic import BaseModel

from metrics.scoring.scorer import Answer
from programs.page import WorkedExample
from programs.rows import json_schema, row_model, sections_model
from topics.profile import Profile, Row


@dataclass(frozen=True)
class ReplySchema:
    """The types of a topic's reply."""

    row: type[BaseModel]
    sections: type[BaseModel]
    signature: Any
    """A `dspy.Signature`: a paper's id in, and out its experiments and any sections."""
    json_schema: dict[str, Any]

    def typed(self, rows: Iterable[Mapping[str, Any] | BaseModel]) -> list[BaseModel]:
        return [self.row.model_validate(as_mapping(row)) for row in rows]

    def outputs(
        self,
        rows: Iterable[Mapping[str, Any] | BaseModel],
        sections: Mapping[str, Any] | BaseModel | None,
    ) -> dict[str, Any]:
        """The signature's output fields."""
        fields: dict[str, Any] = {}
        if "sections" in self.signature.output_fields:
            fields["sections"] = self.sections.model_validate(as_mapping(sections or {}))
        return fields | {"experiments": self.typed(rows)}

    def prediction(self, answer: Answer) -> Any:
        """The output fields, and beside them the `answer` with its reply, cost and reviews."""
        extraction = answer.extraction
        return dspy.Prediction(**self.outputs(extraction.rows, extraction.sections), answer=answer)

    def demo(self, example: WorkedExample) -> Any:
        rows = self.typed(example.rows)
        return dspy.Example(paper=example.source, excerpt=example.excerpt, experiments=rows)


def as_mapping(value: Mapping[str, Any] | BaseModel) -> Mapping[str, Any]:
    return value.model_dump(by_alias=True) if isinstance(value, BaseModel) else value


def untyped(rows: Iterable[BaseModel]) -> tuple[Row, ...]:
    """The filled cells, by the wiki's names."""
    return tuple(row.model_dump(exclude_defaults=True) for row in rows)


def build_schema(profile: Profile, *, numbered: bool = False) -> ReplySchema:
    """`numbered` gives attributes such as `ka_2`, and `sections` even without prose.

    MIPROv2 prints those names into its requests, under which users have stored its proposals.
    """
    row = row_model(profile, numbered=numbered)
    sections = sections_model(profile, numbered=numbered)
    fields: dict[str, Any] = {
        "paper": (str, dspy.InputField(desc="the id of the paper, which is attached"))
    }
    if sections.model_fields or numbered:
        fields["sections"] = sections, dspy.OutputField(desc="the prose of the wiki page")
    fields["experiments"] = (
        list[row],  # type: ignore[valid-type]
        dspy.OutputField(desc=f"one row for each {profile.row_meaning}"),
    )
    signature = dspy.make_signature(fields, signature_name="Extract")
    return ReplySchema(row, sections, signature, json_schema(row, sections))
