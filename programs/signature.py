"""The pydantic models and the typed DSPy signature that a profile generates."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

import dspy
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, create_model

from goldsets.rows import cell_text
from programs.contract import describe
from programs.page import WorkedExample
from topics.profile import Profile, Row

# A cell stays text. A value of the wrong type is for the scorer to judge, not for pydantic to drop.
_Text = Annotated[str, BeforeValidator(cell_text)]


@dataclass(frozen=True)
class ReplySchema:
    """The types of a topic's reply."""

    row: type[BaseModel]
    sections: type[BaseModel]
    signature: Any
    """A `dspy.Signature`: a paper's id in, its sections and experiments out."""
    json_schema: dict[str, Any]
    """Of a structured reply, within the limits of OpenAI's strict mode."""

    def typed(self, rows: Iterable[Row]) -> list[BaseModel]:
        return [self.row.model_validate(row) for row in rows]

    def demo(self, example: WorkedExample) -> Any:
        rows = self.typed(example.rows)
        return dspy.Example(paper=example.source, excerpt=example.excerpt, experiments=rows)


def untyped(rows: Iterable[BaseModel]) -> tuple[Row, ...]:
    return tuple(row.model_dump(exclude_defaults=True) for row in rows)


def build_schema(profile: Profile) -> ReplySchema:
    columns = {column.name: describe(column) for column in profile.columns}
    notes = {name: profile.section_notes.get(name, name) for name in profile.prose_sections}
    row, sections = _model("Experiment", columns), _model("Sections", notes)
    fields = {
        "paper": (str, dspy.InputField(desc="the id of the paper, which is attached")),
        "sections": (sections, dspy.OutputField(desc="the prose of the wiki page")),
        "experiments": (
            list[row],  # type: ignore[valid-type]
            dspy.OutputField(desc=f"one row for each {profile.row_meaning}"),
        ),
    }
    cells = {
        column.name: {"type": "string", "description": columns[column.name]}
        | ({"enum": [*column.allowed, ""]} if column.allowed else {})
        for column in profile.columns
    }
    reply = {"sections": _closed({name: {"type": "string"} for name in notes})} if notes else {}
    reply["experiments"] = {"type": "array", "items": _closed(cells)}
    return ReplySchema(
        row, sections, dspy.make_signature(fields, signature_name="Extract"), _closed(reply)
    )


def _model(name: str, descriptions: dict[str, str]) -> type[BaseModel]:
    # Wiki names such as "cat conc" or "model_config" cannot be attributes, so they are aliases.
    fields: dict[str, Any] = {
        f"{_identifier(alias)}_{number}": (_Text, Field("", alias=alias, description=description))
        for number, (alias, description) in enumerate(descriptions.items())
    }
    config = ConfigDict(serialize_by_alias=True, validate_by_name=True, protected_namespaces=())
    model: type[BaseModel] = create_model(name, __config__=config, **fields)
    return model


def _identifier(name: str) -> str:
    safe = "".join(letter if letter.isalnum() else "_" for letter in name).strip("_")
    return safe if safe.isidentifier() else "column"


def _closed(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
