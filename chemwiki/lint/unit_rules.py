"""Rules on the unit that each column is asked for in."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from chemwiki.lint import grammar
from chemwiki.lint.clauses import Clause, shape_of
from chemwiki.lint.findings import Fault, Replacement, line_of
from chemwiki.lint.reading import ParsedPage
from chemwiki.lint.spellings import Spelling, find_spellings, reference_of, stored_unit
from chemwiki.lint.tables import HeaderCell, PageTable
from topics.numbers import format_number
from topics.profile import Column

_NUMBER = re.compile(r" *-?\d*\.?\d+(?:[eE][-+]?\d+)? *")
_WORKS_IT_OUT = re.compile(
    r"(?:(?:multipl|divid).* by|add|subtract|use|write|enter|→|[-=]>|becomes) -?\d", re.I
)
_LEADS_ON = re.compile(r"(?:\b(?:(?:in)?to|get|obtain|stores?(?: it| them)?(?: in)?)|→|->) $")
_AFTER_A_NUMBER = re.compile(r"\d ?$")
_THE_REST = ("other ", "remaining ")
_RATES = ("per second", "per minute", "per hour")


class UnitRequest(NamedTuple):
    """A column that a declaration or an order asks for in a unit."""

    column: Column
    spelling: Spelling


def check_units(reading: ParsedPage) -> Iterator[Fault]:
    """A column is mended everywhere or nowhere, so that a consistent page stays so."""
    faults: list[Fault] = []
    held: dict[str | None, int] = {}
    asking = [(c, requests) for c in reading.clauses if (requests := _requests(c, reading))]
    wrong = [(c, rs, r) for c, rs in asking for r in rs if not r.spelling.is_stored(r.column)]
    stale = [list(_conversions(clause, *request, reading)) for clause, _, request in wrong]
    settled = {id(c) for c, _ in asking} | {id(c) for clauses in stale for c in clauses}
    for table, cell, (column, asked) in _in_headers(reading):
        if not asked.is_stored(column):
            edits = _header_edits(table, cell, column, asked)
            faults.append(_wrong_unit(column, asked, cell.start, edits))
            for place in _dependents(column, None, settled, reading):
                held.setdefault(column.name, place)
    for (clause, requests, request), removed in zip(wrong, stale, strict=True):
        column, asked = request
        edits = (_corrected(clause, requests, request), *(c.removed(reading.page) for c in removed))
        faults.append(_wrong_unit(column, asked, clause.span(asked.start)[0], edits))
        for place in _dependents(column, clause, settled, reading):
            held.setdefault(column.name, place)
    for _, requests, request in wrong * 2 if held else ():  # A clause is said anew as a whole.
        for other in (r.column.name for r in requests if r.column.name in held):
            held.setdefault(request.column.name, held[other])
    for fault in faults:
        if fault.column in held:
            line = line_of(reading.page, held[fault.column])
            fix = f"{fault.fix} Edit it by hand: other words on line {line} may depend on the unit."
            fault = replace(fault, fix=fix, edits=())
        yield fault


def _dependents(
    column: Column, clause: Clause | None, settled: set[int], reading: ParsedPage
) -> Iterator[int]:
    """The places that may hold only in the unit which `clause`, or else a header, asks for."""
    if clause and not clause.may_order:
        yield clause.span()[0]
    near = {id(each) for each in reading.near(clause)} if clause else set()
    for other in (each for each in reading.clauses if id(each) not in settled):
        fitting = [s for s in other.spellings if s.fits(column)]
        has_figures = grammar.DEPENDS.search(other.shape)
        if column in other.columns:
            depends = bool(has_figures) or any(not s.is_stored(column) for s in fitting)
        else:
            depends = id(other) in near and not other.columns and bool(has_figures or fitting)
        if depends or (id(other) in near and grammar.NARROWS.search(other.text)):
            yield other.span()[0]
    for table in reading.tables:
        for row in table.rows:
            cells = zip(table.cells, row.text.split(table.separator), strict=False)
            if any(h.meant == column and not h.unit and _NUMBER.match(text) for h, text in cells):
                yield row.start


def check_unit_mentions(reading: ParsedPage) -> Iterator[Fault]:
    """Warns of another unit outside the grammar, and of a column with no unit at all."""
    named = {request.column for _, _, request in _in_headers(reading)}
    for clause in reading.clauses:
        requested = {request.column for request in _requests(clause, reading)}
        named |= requested
        lead, beside = clause.passage.lead, reading.beside(clause)
        _, above, units = shape_of(lead.text if lead else "", reading.vocabulary)
        mentions = clause.mentions or [m for each in beside[:1] for m in each.mentions] or above
        bare = [s for s in clause.spellings if not _AFTER_A_NUMBER.search(clause.text[: s.start])]
        offered = _targets(clause) or bare or (clause.spellings or units if clause.mentions else ())
        wanted = [
            s for s in clause.spellings if not grammar.REJECTED.search(clause.shape[: s.start])
        ]
        # A neighbour clears a clause that names its own column only by converting its values.
        wanted += [s for c in beside for s in (_targets(c) if clause.mentions else c.spellings)]
        for column in (c for m in mentions for c in m.columns if c in reading.columns):
            other = [s for s in offered if s.fits(column) and not s.is_stored(column)]
            if any(s.text and s.is_stored(column) for c in beside for s in c.spellings):
                named.add(column)
            if any(s.text and s.is_stored(column) for s in _targets(clause) or (*wanted, *units)):
                named.add(column)
            elif other and not requested:
                message = (
                    f"This names {_written(other[0])} for {column.name}, but {_stored(column)}."
                )
                fix = f'If it is meant for the table, write "Give {with_units([column])}."'
                yield Fault("warning", "other-unit", column.name, clause.span()[0], message, fix)
    for column in reading.columns:
        if column.numeric and column.reply_unit and column not in named:
            message = f"No unit is named for {column.name}, but {_stored(column)}."
            fix, place = f'Add "Give {with_units([column])}."', reading.place_of(column.name)
            yield Fault("warning", "no-unit", column.name, place, message, fix)


def with_units(columns: Iterable[Column]) -> str:
    """As in "host conc, guest conc in µM; kd in mM"."""
    by_unit: dict[str, list[str]] = {}
    for column in dict.fromkeys(columns):
        by_unit.setdefault(_full_unit(column), []).append(column.name)
    return "; ".join(f"{', '.join(names)} in {unit}" for unit, names in by_unit.items())


def _targets(clause: Clause) -> list[Spelling]:
    """The units that it converts to."""
    return [s for s in clause.spellings if _LEADS_ON.search(clause.text[: s.start])]


def _in_headers(reading: ParsedPage) -> Iterator[tuple[PageTable, HeaderCell, UnitRequest]]:
    for table in reading.tables:
        for cell in (cell for cell in table.cells if cell.unit):
            text = cell.unit.removeprefix("in ")
            asked = next(find_spellings(text, reading.vocabulary.units), None)
            if (
                cell.meant
                and cell.meant.reply_unit
                and asked
                and asked.end - asked.start == len(text)
            ):
                yield table, cell, UnitRequest(cell.meant, asked)


def _pairs(clause: Clause) -> Iterator[tuple[int, Spelling]]:
    """Each unit that a clause of the grammar asks for, with the number of its mention."""
    shape, mentions, units = clause.shape, clause.mentions, clause.spellings
    if not (mentions and units and clause.binds):
        return
    if entry := clause.may_declare and grammar.ENTRY.fullmatch(shape):
        if not entry["again"] or set(mentions[0].columns) & set(mentions[1].columns):
            units = tuple(u for u in units if u.start > shape.rfind(";"))
            yield from ((0, u) for u in units if not grammar.REJECTED.search(shape[: u.start]))
    elif grammar.ORDER.fullmatch(shape) or (
        clause.may_declare and grammar.DECLARATION.fullmatch(shape)
    ):
        for unit in _targets(clause) or (
            u for u in units if not grammar.REJECTED.search(shape[: u.start])
        ):
            earlier = sum(mention.start < unit.start for mention in mentions)
            yield (earlier if units[0].start < mentions[0].start else earlier - 1), unit


def _requests(clause: Clause, reading: ParsedPage) -> list[UnitRequest]:
    requests = []
    for number, unit in _pairs(clause):
        mention, beside = clause.mentions[number], reading.beside(clause)
        before, said = (
            clause.text[: mention.start].lower(),
            clause.text[mention.start : mention.end],
        )
        columns = [column for column in mention.columns if column.reply_unit]
        if said.isalpha() and said.islower() and not reading.profile.find_column(said):
            columns = [column for column in columns if unit.fits(column)]  # "The yield in mmol"
        if len({stored_unit(column) for column in columns}) > 1 and mention.is_group:
            if not (said.endswith("s") or re.search(r"\b(?:all|every|each) $", before)):
                continue  # "The concentration" is one of them, and the text around it says which.
            # A group yields to what is said of one column beside it, and "other" to any such.
            below = (
                c.passage for c in reading.clauses if c.passage.source.start > clause.span()[0]
            )
            near, is_rest = (clause.passage, next(below, None)), before.endswith(_THE_REST)
            scope = [each for each in reading.clauses if is_rest or each.passage in near]
            own = [m for each in scope for m in each.mentions if not m.is_group]
            columns = [c for c in columns if not any(c in m.columns for m in own)]
        if mention.is_group:
            columns = [column for column in columns if column in reading.columns] or columns
        # "Then convert it to µM" makes the order a first step.
        later = [s for each in beside if each.start > clause.start for s in _targets(each)]
        requests += [
            UnitRequest(column, unit)
            for column in columns
            if unit.is_stored(column) or not any(s.is_stored(column) for s in later)
        ]
    return requests


def _corrected(clause: Clause, requests: list[UnitRequest], wrong: UnitRequest) -> Replacement:
    """Swaps the unit where that is enough, and otherwise says the clause anew."""
    column, asked = wrong
    shared = {_full_unit(r.column) for r in requests if r.spelling == asked}
    is_plain = {r.spelling for r in requests} == set(clause.spellings) and not re.search(
        r"¤.*(?: or |\d| unit of)|¤ units|\ba ¤|¤.* convert", clause.shape
    )
    unit: str | None = _full_unit(column)
    if not asked.text or asked.text.startswith("per "):  # Then no "in" stands before it.
        unit = next((rate for rate in _RATES if Spelling(0, 0, rate).is_stored(column)), None)
    if unit and is_plain and len(shared) == 1:
        return Replacement(*clause.span(asked.start, asked.end), unit)
    if grammar.ENTRY.fullmatch(clause.shape) and (cut := clause.text.rfind("; ")) > 0:
        return Replacement(*clause.span(cut), f"; a number in {_full_unit(column)}")
    return clause.said_anew(f"Give {with_units(request.column for request in requests)}")


def _conversions(
    clause: Clause, column: Column, asked: Spelling, reading: ParsedPage
) -> Iterator[Clause]:
    """The clauses right after it that work out the wrong unit, and would outlive its mending."""
    unit, stored = asked.unit_for(column), stored_unit(column)
    factors = {
        unit.factor / stored.factor,
        stored.factor / unit.factor,
        stored.offset - unit.offset,
    }
    factor = "|".join(rf"\b{abs(each):.0f}\b" for each in factors if abs(each) > 1) or "$^"
    reached = clause.span()[1]
    for other in (each for each in reading.clauses if each.span()[0] >= reached):
        is_about = column in other.columns or (
            not other.columns
            and (any(s.fits(column) for s in other.spellings) or re.search(factor, other.text))
        )
        is_next = reading.page.count("\n", reached, other.span()[0]) <= 1
        if not (is_next and is_about and _WORKS_IT_OUT.search(other.text)):
            return
        if not any(spelling.is_stored(column) for spelling in _targets(other)):
            yield other
        reached = other.span()[1]


def _header_edits(
    table: PageTable, cell: HeaderCell, column: Column, asked: Spelling
) -> tuple[Replacement, ...]:
    """Also converts the examples under it."""
    edits = [
        Replacement(cell.start, cell.start + len(cell.text), f"{column.name} [{column.reply_unit}]")
    ]
    index = table.cells.index(cell)
    for row in table.rows if table.separator == "," else ():
        cells = row.text.split(",")
        if index < len(cells) and cells[index].strip():
            start, text = row.start + len(",".join([*cells[:index], ""])), ""
            if asked.fits(column) and not asked.reference and _NUMBER.fullmatch(cells[index]):
                value = asked.unit_for(column).convert(float(cells[index]), stored_unit(column))
                text = format_number(float(f"{value:.6g}"))
            edits.append(Replacement(start, start + len(cells[index]), text))
    return tuple(edits)


def _wrong_unit(
    column: Column, asked: Spelling, position: int, edits: tuple[Replacement, ...]
) -> Fault:
    unit, stored = asked.unit_for(column), stored_unit(column)
    preposition = "" if asked.text.startswith("per ") else "in "
    fault = f"{preposition}{asked.text}, but {_stored(column)}"
    if unit == stored:
        fault = f"against {asked.reference}, but is stored against {reference_of(column)}"
    elif not asked.fits(column):
        fault += ", which measures something else"
    elif unit.offset != stored.offset:
        meant = format_number(round(stored.convert(25, unit), 2))
        fault += f": 25 {column.reply_unit} becomes {meant} {column.reply_unit}"
    else:
        ratio = stored.factor / unit.factor
        size = format_number(float(f"{max(ratio, 1 / ratio):.4g}"))
        fault += f": every value is {size} times too {'large' if ratio > 1 else 'small'}"
    message, fix = f"{column.name} is asked for {fault}.", f"Ask for it in {_full_unit(column)}."
    return Fault("error", "wrong-unit", column.name, position, message, fix, edits)


def _written(spelling: Spelling) -> str:
    return (
        f"{spelling.text} vs {spelling.reference}".strip() if spelling.reference else spelling.text
    )


def _full_unit(column: Column) -> str:
    return _written(Spelling(0, 0, column.reply_unit or "", reference_of(column)))


def _stored(column: Column) -> str:
    reader = "the wiki stores" if column.wiki_unit else "the profile reads"
    return f"{reader} a bare number as {_full_unit(column)}"
