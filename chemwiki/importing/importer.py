"""The wiki's import of a reply's tables: the choice of type, the molecule lookup, and storage."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from chemwiki.importing.calls import arguments, why_changed
from chemwiki.importing.lookup import MoleculeLookup
from chemwiki.importing.storage import Cause, Loss, StoredValue, store
from chemwiki.importing.tables import ReplyTable
from chemwiki.molecules import Molecule
from chemwiki.schema.derive import Schema
from topics.profile import Column, Profile, Row
from topics.resolve import builtin_topics, resolve, topic_layers

# The wiki lists its types in PHP, and not in its schema. The first wins a tie.
_ORDER = (
    "Photocatalytic_CO2_conversion",
    "Cyclic_Voltammetry",
    "Absorption_Emission_Spectroscopy",
    "Ultraviolett_Visuell",
    "EC_conversion_of_CO2",
)
_BOOKKEEPING = {
    "include": Column(name="include", wiki_type="boolean"),
    "details": Column(name="details"),
}
_UNKNOWN = Loss(Cause.UNKNOWN_COLUMN, "the wiki stores no column of exactly this name")


@dataclass(frozen=True)
class ImportedRow:
    """One row, at each step of the import."""

    written: Row
    saved: Row
    """The template's parameters on the page, after the molecule lookup."""
    stored: dict[str, StoredValue]
    """What queries return, if the import is not ended."""
    losses: dict[str, Loss]
    """For each filled cell that is not stored, or that is stored as something else."""


@dataclass(frozen=True)
class ImportedTable:
    """A reply's table after the import, with the row template that it went to."""

    template: str
    rows: tuple[ImportedRow, ...]


@dataclass(frozen=True)
class FatalCell:
    """A cell that ends the import."""

    column: str
    text: str


@dataclass(frozen=True)
class Import:
    """What the wiki makes of a reply."""

    tables: tuple[ImportedTable, ...]

    @cached_property
    def fatal(self) -> tuple[FatalCell, ...]:
        """With any of these, the wiki saves no page at all."""
        return tuple(
            FatalCell(name, row.written.get(name, ""))
            for table in self.tables
            for row in table.rows
            for name, loss in row.losses.items()
            if loss.cause == Cause.ENDS_IMPORT
        )


class Importer:
    """A model of the import. Without a schema, its types are the topic and the built-in ones."""

    def __init__(
        self, profile: Profile, schema: Schema | None = None, molecules: Iterable[Molecule] = ()
    ) -> None:
        self.profile, self.schema, self.lookup = profile, schema, MoleculeLookup(molecules)
        self._columns: dict[str, dict[str, Column]] = {}

    @cached_property
    def template(self) -> str:
        """The topic's own row template."""
        found = self.schema and self.schema.row_template(self.profile.topic, self.profile.form)
        return found.replace(" ", "_") if found else _template_of(self.profile)

    def run(self, tables: Sequence[ReplyTable]) -> Import:
        return Import(tuple(map(self._table, tables)))

    def row(self, written: Row, template: str | None = None) -> ImportedRow:
        """One row, in a table of that type. By default it is the topic's."""
        template = template or self.template
        columns, kept = self.columns_of(template), self._parameters[template]
        pages = {name: page for name, cell in written.items() if (page := self.lookup.find(cell))}
        saved = written | pages
        received = arguments(saved)
        stored, losses = {}, dict[str, Loss]()
        for name, text in received.items():
            if not text:
                continue
            value = store(text, columns[name]) if name in columns else _UNKNOWN
            if isinstance(value, Loss):
                losses[name] = value
            elif name in kept:
                stored[name] = value
            if name not in kept and not _is_fatal(losses.get(name)):
                losses[name] = _UNKNOWN
        for name, text in saved.items() if pages or received is not saved else ():
            if not text or _is_fatal(losses.get(name)):
                continue
            if name not in kept:
                losses[name] = _UNKNOWN
            elif received.get(name) != text:
                losses[name] = Loss(Cause.SYNTAX, why_changed(saved, name))
            elif name in pages:
                reason = f"the wiki's molecule search turns it into {self.lookup.label(text)}"
                lost = "" if name in stored else ", which this column does not take"
                losses[name] = Loss(Cause.LOOKUP, reason + lost)
        return ImportedRow(written, saved, stored, losses)

    def _table(self, table: ReplyTable) -> ImportedTable:
        header, types = set(table.header), self._parameters
        template = max(types, key=lambda name: len(types[name] & header))
        return ImportedTable(template, tuple(self.row(row, template) for row in table.rows))

    @cached_property
    def _parameters(self) -> dict[str, frozenset[str]]:
        """Those that each type stores, in the order of the wiki's list."""
        stored = {name: _names(profile) for name, profile in self._known.items()}
        if self.schema:
            stored |= {name: frozenset(names) for name, names in self.schema.stored.items()}
        places = {name: place for place, name in enumerate(_ORDER)}
        names = sorted(stored, key=lambda name: (places.get(name, len(places)), name))
        return {name: stored[name].union(_BOOKKEEPING) for name in names}

    @cached_property
    def _known(self) -> dict[str, Profile]:
        """The types that are known without a schema."""
        topics = [] if self.schema and self.schema.stored else builtin_topics()
        return {self.template: self.profile} | {
            _template_of(profile): profile for profile in map(_builtin_profile, topics)
        }

    def columns_of(self, template: str) -> dict[str, Column]:
        if template not in self._columns:
            profile = self.profile if template == self.template else self._known.get(template)
            if profile is None and self.schema and (layer := self.schema.layer(template)):
                profile = resolve(template, [layer]).profile
            columns = (*profile.columns, *profile.spare_columns) if profile else ()
            self._columns[template] = _BOOKKEEPING | {column.name: column for column in columns}
        return self._columns[template]


@cache
def _builtin_profile(topic: str) -> Profile:
    return resolve(topic, topic_layers(topic, None)).profile


def _is_fatal(loss: Loss | None) -> bool:
    return loss is not None and loss.cause == Cause.ENDS_IMPORT


def _names(profile: Profile) -> frozenset[str]:
    return frozenset(column.name for column in (*profile.columns, *profile.spare_columns))


def _template_of(profile: Profile) -> str:
    return (profile.form or profile.topic).replace(" ", "_").removesuffix("_experiments")
