"""The typed row model of a topic: the source of a page's reply format and of the JSON schema."""

import keyword
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import count
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, create_model

from goldsets.rows import cell_text
from topics.kinds import load_kind
from topics.profile import Column, Profile

# A cell stays text. "<5" or "5 mM" is for the scorer to judge, not for pydantic to drop or round.
_Text = Annotated[str, BeforeValidator(cell_text)]
# A description that says how to write a cell, and not only what belongs in it.
_STATES_A_FORM = re.compile(
    r"\b(?:(?<!such )as (?:in|an?|its)|in the form|writ(?:e|ten)|spel[lt]\w*|format(?:ted)?"
    r"|notation|formulae?|abbreviat\w+|acronym|alphabetical\w*|separated by"
    r"|SMILES|InChI\w*|IUPAC|CAS)\b",
    re.I,
)


class _TextField(NamedTuple):
    name: str
    description: str
    allowed: tuple[str, ...] = ()


def row_model(profile: Profile, *, numbered: bool = False) -> type[BaseModel]:
    """One experiment. The column `cat conc` is its attribute `cat_conc`, and that one's alias."""
    fields = (_TextField(c.name, describe(c), tuple(c.allowed)) for c in profile.columns)
    return _model("Experiment", tuple(fields), numbered)


def sections_model(profile: Profile, *, numbered: bool = False) -> type[BaseModel]:
    """The prose of a wiki page, by heading."""
    fields = (_TextField(n, profile.section_notes.get(n, n)) for n in profile.prose_sections)
    return _model("Sections", tuple(fields), numbered)


def descriptions(model: type[BaseModel]) -> dict[str, str]:
    """What each field holds, by its name in the wiki."""
    return {f.alias or n: f.description or "" for n, f in model.model_fields.items()}


def json_schema(row: type[BaseModel], sections: type[BaseModel]) -> dict[str, Any]:
    """That of a structured reply, within the limits of OpenAI's strict mode."""
    cells = {
        name: {key: cell[key] for key in ("type", "description", "enum") if key in cell}
        for name, cell in row.model_json_schema()["properties"].items()
    }
    prose = {name: {"type": "string"} for name in descriptions(sections)}
    reply = {"sections": _closed(prose)} if prose else {}
    return _closed(reply | {"experiments": {"type": "array", "items": _closed(cells)}})


def describe(column: Column) -> str:
    kind = load_kind(column.kind)
    if column.allowed:
        form = f"one of {', '.join(column.allowed)}"
    elif kind.copied and _STATES_A_FORM.search(column.description):
        return column.description
    else:
        unit = f" in {column.reply_unit}" if column.numeric and column.reply_unit else ""
        form = kind.asked_as + unit
        if column.other_units:
            others = " or ".join(column.other_units)
            form += f", or with its unit where the paper gives it in {others} or the like"
    return f"{column.description}; {form}" if column.description else form


@lru_cache(maxsize=64)
def _model(title: str, fields: tuple[_TextField, ...], numbered: bool) -> type[BaseModel]:
    attributes = (_numbered if numbered else _attributes)([field.name for field in fields])
    definitions: dict[str, Any] = {
        attributes[name]: (
            _Text,
            Field(
                "",
                alias=name,
                description=description,
                json_schema_extra={"enum": [*allowed, ""]} if allowed else None,
            ),
        )
        for name, description, allowed in fields
    }
    config = ConfigDict(serialize_by_alias=True, validate_by_name=True, protected_namespaces=())
    model: type[BaseModel] = create_model(title, __config__=config, **definitions)
    return model


def _attributes(names: Iterable[str]) -> dict[str, str]:
    """A Python name for each. Of two that would be alike, the one that needs no change wins."""
    chosen: dict[str, str] = {}
    for name in sorted(names, key=lambda name: name != _identifier(name)):
        wanted = _identifier(name)
        options = (wanted if n == 1 else f"{wanted}_{n}" for n in count(1))
        chosen[name] = next(option for option in options if option not in chosen.values())
    return chosen


def _numbered(names: Iterable[str]) -> dict[str, str]:
    words = {name: re.sub(r"\W", "_", name).strip("_") for name in names}
    return {
        name: f"{word if word.isidentifier() else 'column'}_{number}"
        for number, (name, word) in enumerate(words.items())
    }


def _identifier(name: str) -> str:
    letters = unicodedata.normalize("NFKC", name)  # As Python reads a name in source code.
    word = "".join(letter if f"a{letter}".isidentifier() else "_" for letter in letters).strip("_")
    if not word.isidentifier():
        return f"column_{word}".rstrip("_")
    is_taken = keyword.iskeyword(word) or word == "Config" or word in dir(BaseModel)
    return f"{word}_" if is_taken else word


def _closed(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
