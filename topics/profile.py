"""The profile: everything that chemprompt knows about a topic."""

import re
from functools import cached_property, lru_cache
from typing import Any, Literal

from pydantic import field_validator

from chembase.files import fingerprint
from chembase.frozen import Frozen
from topics.amounts import Amount
from topics.kinds import kind_names, load_kind
from topics.units import parse_unit, unit_or_opaque
from topics.values import Tolerance, Value

Row = dict[str, str]
# "molecule" is a page whose square brackets the row template makes full-width.
WikiType = Literal["number", "quantity", "text", "page", "molecule", "boolean"]

TABLE_SECTION = "Investigation"
# Parameters of the wiki's row templates that describe no experiment.
BOOKKEEPING = frozenset({"include", "details", "BasePageName"})


class Column(Frozen):
    """A column of a topic's table: its kind, its units, and how the wiki stores it."""

    name: str
    kind: str = "text"
    """The name of a file in `topics/kinds/`."""
    description: str = ""
    unit: str | None = None
    """The unit of a bare number in gold files and saved tables."""
    family: str | None = None
    other_units: tuple[str, ...] = ()
    """A unit for each further dimension that the column allows, as mol% beside µM."""
    wiki_unit: str | None = None
    """The unit that the wiki stores a bare number in. None where there is no wiki."""
    wiki_accepts: tuple[str, ...] | None = None
    """The unit spellings that the wiki's property declares. None if it stores free text."""
    wiki_factors: tuple[tuple[str, float], ...] = ()
    """How many of each spelling make one main unit. The empty one stands for a bare number."""
    wiki_type: WikiType | None = None
    """What the wiki stores it as. None leaves that to `wiki_accepts` and `kind`."""
    wiki_property: str | None = None
    """The property that stores it."""
    allowed: tuple[str, ...] = ()
    placeholders: tuple[str, ...] = ()
    """What the wiki allows, where that is only "Type 1" and the like. No prompt asks for it."""
    ends_import: bool = False
    """Whether a cell that is no plain number ends the wiki's whole import."""
    tolerance: Tolerance | None = None
    """None leaves it to the run's relative tolerance."""
    critical: bool = False
    scored: bool = True

    @field_validator("kind")
    @classmethod
    def _known_kind(cls, kind: str) -> str:
        if kind not in kind_names():
            raise ValueError(f"it should be one of {', '.join(kind_names())}")
        return kind

    @field_validator("other_units")
    @classmethod
    def _known_units(cls, units: tuple[str, ...]) -> tuple[str, ...]:
        for unit in units:
            if not parse_unit(unit):
                raise ValueError(f"{unit} is no unit that can be converted")
        return units

    @property
    def numeric(self) -> bool:
        return load_kind(self.kind).numeric

    @property
    def stored_as(self) -> WikiType:
        if self.wiki_type:
            return self.wiki_type
        if self.wiki_accepts is None:
            return "molecule" if self.kind == "molecule" else "text"
        return "quantity" if self.wiki_accepts else "number"

    @property
    def reply_unit(self) -> str | None:
        """The unit that a prompt asks for, and that a bare number in a reply is in."""
        return self.wiki_unit or self.unit

    def accepts(self, value: Value | None) -> bool:
        """Whether this is an amount in a dimension that the column allows."""
        if not isinstance(value, Amount):
            return False
        return value.dimension is None or self.other_unit(value.dimension) is not None

    def other_unit(self, dimension: str) -> str | None:
        """Which of `other_units` has this dimension."""
        return next((u for u in self.other_units if unit_or_opaque(u).dimension == dimension), None)


class SumRule(Frozen):
    """Columns whose values may add up to `max` at most."""

    label: str = "sum"
    max: float
    fields: tuple[str, ...]


class SanityRules(Frozen):
    """The limits that a topic's values must keep, by column."""

    non_negative: tuple[str, ...] = ()
    positive: tuple[str, ...] = ()
    percentage: tuple[str, ...] = ()
    sum_at_most: tuple[SumRule, ...] = ()


class Mixture(Frozen):
    """Columns whose order means nothing, with the column that gives their proportions."""

    members: tuple[str, ...]
    ratio: str | None = None


class Profile(Frozen):
    """A topic's columns, prose sections and rules."""

    topic: str
    form: str | None = None
    subject: str = ""
    """What the experiments are about, as it follows "papers on"."""
    row_meaning: str = "experiment"
    """What makes one row, as it follows "one row for each"."""
    columns: tuple[Column, ...]
    required_sections: tuple[str, ...] = ()
    section_notes: dict[str, str] = {}
    rules: tuple[str, ...] = ()
    """Advice for the seed page."""
    sanity: SanityRules = SanityRules()
    mixtures: tuple[Mixture, ...] = ()
    version: str = ""
    """A curator's note on this state of the profile."""
    spare_columns: tuple[Column, ...] = ()
    """Parameters of the wiki's row template that the topic does not ask for."""

    @property
    def fingerprint(self) -> str:
        """Of the topic's own settings. Leaving out the import's details lets older runs resume."""
        of_the_import = {
            "wiki_factors",
            "wiki_type",
            "wiki_property",
            "placeholders",
            "ends_import",
        }
        unused: Any = {
            "version": True,
            "spare_columns": True,
            "columns": {"__all__": of_the_import},
        }
        return fingerprint(self.model_dump(exclude_defaults=True, exclude=unused))

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def has_wiki(self) -> bool:
        """Whether it is known how a wiki stores this topic."""
        return any(c.wiki_accepts is not None or c.wiki_property for c in self.columns)

    @property
    def prose_sections(self) -> tuple[str, ...]:
        return tuple(name for name in self.required_sections if name != TABLE_SECTION)

    def find_column(self, name: str) -> Column | None:
        """The column that a person means by `name`, whatever its case and spacing."""
        return self.by_name.get(name) or self._by_loose_name.get(loose_name(name))

    @cached_property
    def _by_loose_name(self) -> dict[str, Column]:
        return {loose_name(column.name): column for column in self.columns}


@lru_cache(maxsize=4096)
def loose_name(name: str) -> str:
    return re.sub(r"[\s_]+", " ", name).strip().casefold()


def profile_name(digest: str, version: str) -> str:
    """How a state of a profile is named to people."""
    return digest[:10] + (f" (version {version})" if version else "")
