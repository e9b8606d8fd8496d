"""Derives a topic's layer from the wiki's row template, table headings, form and properties."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from chemwiki.schema.properties import Property, read_property
from chemwiki.schema.templates import (
    Form,
    StoredParameter,
    TableHeading,
    read_form,
    read_headings,
    read_row_template,
)
from chemwiki.source import read_pages
from chemwiki.text import page_title
from topics.layers import WIKI, Layer
from topics.profile import BOOKKEEPING, SanityRules, WikiType, loose_name
from topics.units import parse_unit

_WRAPPER = " experiments"
_PLACEHOLDER = re.compile(r"(\D+) \d")
_PREAMBLE = re.compile(r"^(?:Contains|Denotes) (?:an? (?:string|molecule) describing )?(?:the )?")
_SETTING = re.compile(r" (?:used )?(?:in|of|for) (?:a )?an? (?:[\w ]+ )?experiment.*")


@dataclass(frozen=True)
class Schema:
    """The wiki's templates, forms and properties, which say how it stores each topic."""

    pages: dict[str, str]

    @classmethod
    def read(cls, source: str) -> Self:
        return cls({p.title: p.text for p in read_pages(source, ("Template", "Form", "Property"))})

    @property
    def types(self) -> list[str]:
        """The row templates, by the names that they have as topics."""
        return sorted(
            title.partition(":")[2].replace(" ", "_")
            for title, text in self.pages.items()
            if title.startswith("Template:") and "#subobject" in text.lower() and "<td" in text
        )

    @cached_property
    def stored(self) -> dict[str, tuple[str, ...]]:
        """The parameters that each type stores."""
        rows = {name: read_row_template(self._text("Template", name)) for name in self.types}
        return {name: tuple(row.stored) for name, row in rows.items() if row.stored}

    def layer(self, topic: str, form: str | None = None) -> Layer | None:
        """None if the wiki has no such type. `form` is for a topic that is not named after its."""
        name = self.row_template(topic, form)
        if name is None:
            return None
        row = read_row_template(self._text("Template", name))
        wrapper, layout = self._form_of(name)
        headings = read_headings(self._text("Template", wrapper))
        columns, never_negative, faults = {}, [], []
        for parameter in dict.fromkeys((*row.stored, *row.parameters)):
            if parameter in BOOKKEEPING:
                continue
            stored = row.stored.get(parameter) or StoredParameter(
                layout.fields.get(parameter) or ""
            )
            held = read_property(stored.property, self.pages)
            heading = next((each for each in headings if each.is_of(parameter)), None)
            columns[parameter] = column = _attributes(parameter, held, stored.factor, heading)
            if parameter in row.molecules:
                column["kind"] = "molecule"
            if parameter in row.converted:
                column["ends_import"] = True
            if parameter not in row.stored:
                faults.append(f"Template:{name} shows {parameter}, but does not store it.")
                continue
            column["wiki_property"] = page_title(stored.property)
            column["wiki_type"] = _stored_as(held, stored)
            if not held.type:
                faults.append(f"Property:{held.name} has no page with a type.")
            # A percentage has a rule of its own.
            if held.never_negative and "kind" in column and column.get("wiki_unit") != "%":
                never_negative.append(parameter)
        faults += self._faults_around(name, wrapper, layout, headings, row.parameters)
        settings = {
            "form": wrapper.replace(" ", "_"),
            "sanity": SanityRules(non_negative=tuple(never_negative)),
        }
        fields = tuple(parameter for parameter in columns if parameter in row.stored)
        notes = tuple(dict.fromkeys(faults))
        return Layer(WIKI, fields, columns, settings, parameters=tuple(columns), notes=notes)

    def _text(self, namespace: str, name: str) -> str:
        return self.pages.get(page_title(f"{namespace}:{name}"), "")

    def row_template(self, topic: str, form: str | None) -> str | None:
        templates = {
            loose_name(title.partition(":")[2]): title.partition(":")[2]
            for title, text in self.pages.items()
            if title.startswith("Template:") and "#subobject" in text.lower()
        }
        layout = read_form(self._text("Form", form)) if form else None
        names = [layout.row_template if layout else "", form or "", topic]
        found = (templates.get(loose_name(name).removesuffix(_WRAPPER)) for name in names)
        return next(
            (n for n in found if n and read_row_template(self._text("Template", n)).stored), None
        )

    def _form_of(self, template: str) -> tuple[str, Form]:
        """The form has the name of the wrapper template."""
        for title, text in self.pages.items():
            form = read_form(text) if title.startswith("Form:") else None
            if form and page_title(form.row_template) == template:
                return title.partition(":")[2], form
        return template + _WRAPPER, Form(template, {})

    def _faults_around(
        self,
        row: str,
        wrapper: str,
        form: Form,
        headings: list[TableHeading],
        read: tuple[str, ...],
    ) -> Iterator[str]:
        if lost := [field for field in form.fields if field not in read]:
            yield f"Form:{wrapper} writes {', '.join(lost)}, which Template:{row} never reads."
        named = dict.fromkeys(heading.unit_from for heading in headings)
        if absent := [name for name in named if name and not self._text("Property", name)]:
            yield (
                f"The headings of Template:{wrapper} take their units from properties that have no "
                f"page: {', '.join(absent)}."
            )


def _attributes(
    parameter: str, held: Property, factor: float, heading: TableHeading | None
) -> dict[str, Any]:
    column: dict[str, Any] = {}
    unit = heading.unit if heading else None
    if held.type == "quantity":
        column["wiki_accepts"] = tuple(held.factors)
        bare = {"": 1 / factor} if factor not in (0, 1) else {}
        column["wiki_factors"] = tuple((u, f) for u, f in (held.factors | bare).items() if f > 0)
        unit = held.unit_at(1 / factor) if factor else None
    elif held.type == "number":
        column |= {"wiki_accepts": (), "kind": "number"}
    elif held.type:
        # Text may be a range in its display unit. A heading's unit is often that of a part only.
        unit = held.display_unit or (unit if unit == "%" else None)
    if unit == "TON":  # A count, which has no other unit to be converted from.
        column["kind"] = "number"
    elif unit:
        column |= {"wiki_unit": unit, "kind": "quantity"}
        if parse_unit(unit, "association") != parse_unit(unit):
            column["family"] = "association"
    stems = {found[1] if (found := _PLACEHOLDER.fullmatch(v)) else None for v in held.allowed}
    if held.allowed:
        stands_in = len(stems) == 1 and loose_name(stems.pop() or "?") in loose_name(held.name)
        column["placeholders" if stands_in else "allowed"] = held.allowed
    if description := _description(parameter, held, heading):
        column["description"] = description
    return column


def _stored_as(held: Property, stored: StoredParameter) -> WikiType:
    match held.type:
        case "quantity":
            return "number" if held.imported else "quantity"
        case "number":
            return "number"
        case "boolean":
            return "boolean"
        case "page" | "":  # Without a type, a property takes pages.
            return "molecule" if stored.sanitized else "page"
    return "text"


def _description(parameter: str, held: Property, heading: TableHeading | None) -> str:
    """The first text that says more than the name. A heading is seen, so it is most often right."""
    stated = _SETTING.sub("", _PREAMBLE.sub("", re.split(r"\.(?!\d)", held.description)[0]))
    # A unit in a description would go stale when the property's is changed.
    before, _, last = stated.rpartition(" in ")
    stated = before if before and parse_unit(last) else stated
    context = parameter.partition("__")[2]
    options = [
        heading.title if heading else "",
        *(f"{text} ({context})" if text and context else text for text in (held.name, stated)),
    ]
    telling = (text for text in options if text and not re.search(r"[{?]|Please", text))
    return next((t for t in telling if _letters(t) != _letters(parameter)), "")


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())
