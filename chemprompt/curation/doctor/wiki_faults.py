"""The wiki's own faults, for its administrator: what each costs on the gold, and its cure."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from chemprompt.reports.tables import counted
from chemwiki.importing.importer import Importer
from chemwiki.importing.storage import Cause, is_plain_number
from goldsets.goldset import GoldSet
from metrics.checks.results import shown
from metrics.matching.cells import Rules
from metrics.stored import StoredJudge
from topics.cells import as_reply, read_cell
from topics.names import Lexicon, read_name
from topics.profile import Column

# `#convertQuantity` rounds what it shows to three decimals.
_SHOWN_AS_ZERO = 0.0005
_CURES = {
    Cause.NOT_ALLOWED: "Add these values to `Allows value` on {property}, or correct the gold.",
    Cause.NOT_A_NUMBER: "Add a Text property for ranges and bounds beside {property}.",
    Cause.UNIT: "Add a property for values in that unit beside {property}, or correct the gold.",
    Cause.TITLE: "Pass the value through a function that replaces these characters.",
    Cause.RECORD: "Escape semicolons before the value is joined into its Record.",
    Cause.SYNTAX: "Make the import escape |, {{{{ and }}}} in cells.",
    Cause.LOOKUP: "Make the import search only molecule columns, and only for whole names.",
}


@dataclass(frozen=True)
class WikiFaultReport:
    """Something that only a change to the wiki can mend."""

    message: str
    cure: str


@dataclass(frozen=True)
class _GoldCell:
    paper: str
    column: Column
    text: str


class _Survey:
    """Holds the gold's cells against the model of the import."""

    def __init__(self, gold: GoldSet, importer: Importer) -> None:
        self._profile, self._importer = gold.profile, importer
        self._lexicon = Lexicon(gold.synonyms)
        self._judge = StoredJudge(Rules(gold.profile, self._lexicon, importer=importer))
        self._cells = [
            _GoldCell(paper.id, column, text)
            for paper in gold.publications
            for row in paper.rows
            for name, text in row.items()
            if (column := gold.profile.by_name.get(name)) and read_cell(text, column).value
        ]
        self._lost: dict[tuple[str, Cause], list[_GoldCell]] = defaultdict(list)
        for cell in self._cells:
            if fault := self._judge.fault(cell.text, cell.column):
                self._lost[cell.column.name, fault.loss.cause].append(cell)

    def faults(self) -> Iterator[WikiFaultReport]:
        yield from self._endings()
        yield from self._placeholders()
        yield from self._unstorable()
        yield from self._lookup()
        yield from self._types()

    def _endings(self) -> Iterator[WikiFaultReport]:
        columns = [
            c for c in (*self._profile.columns, *self._profile.spare_columns) if c.ends_import
        ]
        if not columns:
            return
        yield WikiFaultReport(
            f"Text in {_names(columns)} ends a paper's whole import, with no message. "
            + self._cost(self._lost_in(columns, Cause.ENDS_IMPORT), "Not a plain number"),
            "Make #convertQuantity show a value that is no number as it is.",
        )
        values = ((c, as_reply(c.text, c.column)) for c in self._cells if c.column.ends_import)
        small = [c for c, v in values if is_plain_number(v) and 0 < abs(float(v)) < _SHOWN_AS_ZERO]
        if small:
            yield WikiFaultReport(
                f"Small values of {_names(c.column for c in small)} are stored, but shown as 0. "
                + self._cost(small, "Shown so"),
                "Make #convertQuantity round to significant digits, and not to three decimals.",
            )

    def _placeholders(self) -> Iterator[WikiFaultReport]:
        for column in (column for column in self._profile.columns if column.placeholders):
            yield WikiFaultReport(
                f"{column.name} allows only {', '.join(column.placeholders)}, so no real value is "
                f"stored. {self._cost(self._lost_in([column], Cause.PLACEHOLDERS))}",
                f"Remove `Allows value` from {_property(column)}, or list the real values there.",
            )

    def _unstorable(self) -> Iterator[WikiFaultReport]:
        for (_, cause), cells in sorted(self._lost.items(), key=lambda each: -len(each[1])):
            column, fault = cells[0].column, self._judge.fault(cells[0].text, cells[0].column)
            if fault and cause in _CURES:
                yield WikiFaultReport(
                    f"No reply can store {_examples(cells)} in {column.name}: {fault.loss.reason}. "
                    + self._cost(cells),
                    _CURES[cause].format(property=_property(column)),
                )

    def _lookup(self) -> Iterator[WikiFaultReport]:
        """Names that find another molecule, where a synonym would find the right one."""
        lookup, misled = self._importer.lookup, list[tuple[_GoldCell, str]]()
        for cell in (c for c in self._cells if not self._judge.fault(c.text, c.column)):
            name = read_name(cell.text)
            usual = self._lexicon.synonyms(name)[:1] if name.is_page else [cell.text]
            for text in () if cell.column.numeric else usual:
                if (page := lookup.find(text)) and not self._lexicon.same(name, read_name(page)):
                    misled.append((cell, f"{shown(text)} into {lookup.label(page)}"))
        if misled:
            examples = list(dict.fromkeys(example for _, example in misled))[:3]
            yield WikiFaultReport(
                f"The molecule search takes the first name that holds the cell, and so turns "
                f"{'; '.join(examples)}. "
                + self._cost([cell for cell, _ in misled], "Lost unless a reply uses a synonym"),
                _CURES[Cause.LOOKUP],
            )

    def _types(self) -> Iterator[WikiFaultReport]:
        columns = self._profile.columns
        for column in (c for c in columns if c.stored_as == "number" and c.wiki_accepts):
            yield WikiFaultReport(
                f"{column.name} is stored as a Number, since its property has `Imported from`. A "
                f"value with its unit, as in 25 {column.wiki_unit}, is lost. "
                + self._cost(self._written_with_a_unit(column), "Written with a unit"),
                f"Remove `Imported from` from {_property(column)}.",
            )
        if paged := [c for c in columns if c.numeric and c.stored_as == "page"]:
            yield WikiFaultReport(
                f"{_names(paged)} are stored as page titles, so no query can compare or sort them. "
                + self._cost([c for c in self._cells if c.column in paged], "Stored so"),
                "Give the property that holds the value a page with [[Has type::Number]].",
            )

    def _written_with_a_unit(self, column: Column) -> list[_GoldCell]:
        own = (cell for cell in self._cells if cell.column is column)
        return [cell for cell in own if cell.text.endswith(column.wiki_accepts or ())]

    def _lost_in(self, columns: Sequence[Column], cause: Cause) -> list[_GoldCell]:
        return [cell for column in columns for cell in self._lost.get((column.name, cause), ())]

    def _cost(self, cells: Sequence[_GoldCell], label: str = "Lost") -> str:
        if not self._cells:
            return "There is no gold to measure its cost on."
        papers = counted(len({cell.paper for cell in cells}), "paper")
        share = f" ({len(cells) / len(self._cells):.1%}), in {papers}" if cells else ""
        return f"{label}: {len(cells)} of the {len(self._cells)} gold cells{share}."


def wiki_faults(gold: GoldSet) -> list[WikiFaultReport]:
    """None is found for a topic without a wiki schema."""
    return list(_Survey(gold, gold.importer).faults()) if gold.importer else []


def _names(columns: Iterable[Column]) -> str:
    return ", ".join(dict.fromkeys(column.name for column in columns))


def _examples(cells: Sequence[_GoldCell]) -> str:
    return ", ".join(map(shown, list(dict.fromkeys(cell.text for cell in cells))[:3]))


def _property(column: Column) -> str:
    if column.wiki_property:
        return f"Property:{column.wiki_property}"
    return f"the property of {column.name}"
