"""What an investigation's row template, table headings and form say about each parameter."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from topics.profile import loose_name

_NOT_INCLUDED = re.compile(
    r"<!--.*?(?:-->|\Z)|<noinclude>.*?(?:</noinclude>|\Z)|</?(?:includeonly|onlyinclude)>", re.S
)
_FOR_TEMPLATE = re.compile(r"\{\{\{\s*for template\s*\|\s*([^|}]+?)\s*((?:\|[^}]*)?)\}\}\}")
_FIELD = re.compile(r"\{\{\{\s*field\s*\|\s*([^|}]+?)\s*(\|.*?)?\}\}\}(?!\})", re.S)
_DEFAULT_QUANTITY = re.compile(r"#defaultQuantity:\s*property\s*=\s*([^|}]+)", re.I)
_BRACKETS = re.compile(r"\s*\[([^\[\]]*)\]")


@dataclass(frozen=True)
class StoredParameter:
    """How a row template stores one of its parameters."""

    property: str
    factor: float = 1.0
    """The template multiplies a bare number by this."""
    sanitized: bool = False
    """Whether it passes `#sanitizeMolecule`."""


@dataclass(frozen=True)
class RowTemplate:
    """The template that saves one row of an investigation."""

    parameters: tuple[str, ...]
    stored: dict[str, StoredParameter]
    """In the order of the `#subobject` call."""
    molecules: frozenset[str]
    converted: frozenset[str]
    """Shown through `#convertQuantity`, which fails on all but a plain number."""


@dataclass(frozen=True)
class TableHeading:
    """A column's heading in the wiki's table of an investigation."""

    about: str
    label: str
    title: str
    """The tooltip, without its unit."""
    unit: str | None
    """If it is written out."""
    unit_from: str | None
    """The property that the unit is taken from."""

    def is_of(self, parameter: str) -> bool:
        name = self.label if self.about in ("", "-") else self.about
        return loose_name(name).replace(" ", "") == loose_name(parameter).replace(" ", "")


@dataclass(frozen=True)
class Form:
    """The wiki's form for an investigation."""

    row_template: str
    fields: dict[str, str | None]
    """Each with the property that the form names for it."""


@lru_cache(maxsize=32)
def read_row_template(text: str) -> RowTemplate:
    code = _parsed(text)
    stored: dict[str, StoredParameter] = {}
    # A line that computes from a parameter must not pass for the one that stores it.
    for line in sorted(_stored_lines(code), key=lambda line: "#expr" in str(line.value)):
        if name := next(iter(_parameters(line.value)), None):
            factor = re.search(r"ByFactor:.*factor\s*=\s*(\d*\.?\d+(?:e-?\d+)?)", str(line.value))
            sanitized = "#sanitizemolecule" in str(line.value).lower()
            stored.setdefault(
                name,
                StoredParameter(
                    str(line.name).strip(), float(factor[1] if factor else 1), sanitized
                ),
            )
    shown = (call for call in code.ifilter_templates() if call.name.matches("DisplayMolecule"))
    molecules = (name for call in shown for part in call.params for name in _parameters(part.value))
    every = (str(argument.name).strip() for argument in code.ifilter_arguments())
    converted = (
        name
        for call in code.ifilter_templates()
        if str(call.name).strip().lower().startswith("#convertquantity:")
        for name in _parameters(call.name)
    )
    return RowTemplate(
        tuple(dict.fromkeys(every)), stored, frozenset(molecules), frozenset(converted)
    )


def read_headings(wrapper: str) -> list[TableHeading]:
    headings = []
    for tag in _parsed(wrapper).ifilter_tags(matches=lambda tag: tag.tag == "th"):
        about, title = (
            str(tag.get(k).value or "") if tag.has(k) else "" for k in ("about", "title")
        )
        label = str(tag.contents)
        written = [unit.strip() for unit in _BRACKETS.findall(label) if "{" not in unit]
        taken = _DEFAULT_QUANTITY.search(label)
        headings.append(
            TableHeading(
                about.removeprefix("molecule:").strip(),
                _BRACKETS.sub("", label).strip(),
                html.unescape(_BRACKETS.sub("", title)).strip(),
                written[0] if written else None,
                taken[1].strip() if taken else None,
            )
        )
    return headings


def read_form(text: str) -> Form | None:
    """None for a form without rows. Its tags are no wikitext, as they hold regular expressions."""
    text = _NOT_INCLUDED.sub("", text)
    for opening in _FOR_TEMPLATE.finditer(text):
        if "multiple" in map(str.strip, opening[2].split("|")):
            fields = {}
            for name, options in _FIELD.findall(
                text[opening.end() :].partition("{{{end template")[0]
            ):
                named = re.search(r"\|\s*property\s*=([^|]+)", options)
                fields[name] = named[1].strip() if named else None
            return Form(opening[1], fields)
    return None


def _parsed(text: str) -> Any:
    import mwparserfromhell

    return mwparserfromhell.parse(_NOT_INCLUDED.sub("", text), skip_style_tags=True)


def _stored_lines(code: Any) -> Iterator[Any]:
    for call in code.ifilter_templates():
        if str(call.name).strip().lower().startswith("#subobject"):
            yield from (line for line in call.params if line.showkey)


def _parameters(code: Any) -> list[str]:
    """Those without a default. One whose default is 0 only feeds a calculation."""
    arguments = code.ifilter_arguments()
    return [str(a.name).strip() for a in arguments if not str(a.default or "").strip()]
