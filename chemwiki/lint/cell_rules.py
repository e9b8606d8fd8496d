"""Rules on what a page has the model write into cells."""

import re
from collections.abc import Iterator
from dataclasses import replace

from chemwiki.importing.storage import is_storable
from chemwiki.lint import grammar
from chemwiki.lint.clauses import Clause
from chemwiki.lint.findings import WHOLE_PAGE, Fault, Replacement, line_of, listed
from chemwiki.lint.reading import ParsedPage
from chemwiki.lint.unit_rules import with_units
from topics.profile import Column

_ENDS_IMPORT = "ends the whole import, with no page and no message"
_ABOUT_TABLE = re.compile(r"\b(?:cells?|csv|table|columns?|rows?)\b", re.I)
_LEAVES_EMPTY = re.compile(r"\b(?:leave|stays?|remains?|left)\b.{0,30}\b(?:empty|blank)\b", re.I)
_OFFERS = re.compile(r"(?:e\.g\.|such as|one of|for example|either|write|use|must be|should be),? ")
_FORBIDDEN = re.compile(rf"(?:{grammar.NEGATION.pattern})[^,]*$", re.I)
_BAD_EXAMPLE = re.compile(
    r"\b(?:wrong|incorrect|bad|mistakes?|(?:not|never) (?:like )?this)\b", re.I
)
_SLOT = re.compile(r"<.*>|\[.*\]|\{.*\}")
_FORBIDS_COMMAS = re.compile(
    r"\b(?:never|not|no|avoid|without|don't|replace|instead of)\b[^.]{0,50}\bcommas?\b"
    r"|\bcommas?\b[^.]{0,40}\b(?:not|never|forbidden)\b",
    re.I,
)
_INVITES_COMMAS = re.compile(
    r"\b(?:quot\w+\b[^.]{0,60}\bcommas?|commas?\b[^.]{0,60}\bquot\w+|decimal commas?"
    r"|thousands? separators?|(?:in (?:one|the same|a single|the) (?:cell|field)|several|multiple)"
    r"[^.]{0,60}\bcommas?|comma-separated list)\b",
    re.I,
)
_EXAMPLE_WITH_COMMA = re.compile(
    r'[^\s(][^(),]*\([^()]*,[^()]*\)(?=[^()]*\))|(?:e\.g\.,?|example|as|like) "[^"]+,[^"]+"'
    r"|(?<![\w,.])\d{1,3},\d{3}\b"
)


def check_units_in_cells(reading: ParsedPage) -> Iterator[Fault]:
    strict = [c for c in reading.columns if c.reply_unit and c.wiki_accepts is not None]
    for clause in reading.clauses:
        if grammar.ADDS_UNIT.fullmatch(clause.shape):
            yield from _added_unit(clause, reading)
        kept = grammar.SPEAKS_OF_KEEPING.search(clause.shape)
        is_order = clause.may_order and bool(grammar.KEEPS_UNIT.fullmatch(clause.shape))
        if not (kept or is_order) or grammar.NEGATION.search(clause.text):
            continue
        named = [c for m in clause.mentions[:1] for c in m.columns if c.reply_unit]
        if not clause.mentions and strict and ":" not in clause.text:
            is_fatal = any(column.ends_import for column in strict)
            is_order = is_order and (is_fatal or bool(_ABOUT_TABLE.search(clause.passage.text)))
            every = with_units(column for column in reading.columns if column.reply_unit)
            anew = clause.said_anew(f"Fill the cells with bare numbers: {every}")
            yield _unit_in_cell(
                None, strict, "the paper's units", clause, anew if is_order else None
            )
        # What a description says of papers may be all that "with units" refers to.
        is_order = is_order and not grammar.HEARSAY.search(clause.text)
        for column in (column for column in named if column in strict):
            offered = [s.text for s in clause.spellings if len(named) == 1 or s.fits(column)]
            lost = [unit for unit in offered if not is_storable(f"1 {unit}", column)]
            if lost or not offered or column.ends_import:
                anew = clause.said_anew(f"Give {with_units(named)}, without the unit")
                units = " or ".join(lost or offered) or "its unit"
                yield _unit_in_cell(
                    column.name, [column], units, clause, anew if is_order else None
                )


def _added_unit(clause: Clause, reading: ParsedPage) -> Iterator[Fault]:
    unit = clause.spellings[0].text
    for entry in reading.beside(clause)[:1]:
        is_entry = clause.may_order and grammar.LABEL.match(entry.shape)
        for column in entry.mentions[0].columns if is_entry else ():
            if column.ends_import or not is_storable(f"1 {unit}", column):
                anew = clause.said_anew("Write it without the unit")
                yield _unit_in_cell(column.name, [column], unit, clause, anew)


def _unit_in_cell(
    name: str | None, columns: list[Column], units: str, clause: Clause, edit: Replacement | None
) -> Fault:
    effect = (
        "The wiki stores nothing for a unit that the property does not declare in that spelling"
    )
    if fatal := [column.name for column in columns if column.ends_import]:
        effect = f"A unit in {listed(fatal)} {_ENDS_IMPORT}"
    asked = "is asked for" if edit else "may be written"
    message = f"{name or 'A number'} {asked} with {units} in the cell. {effect}."
    fix = f"Ask for a bare number in {columns[0].reply_unit if name else 'a unit that you name'}."
    fault = Fault("warning", "unit-in-cell", name, clause.span()[0], message, fix)
    return replace(fault, severity="error", edits=(edit,)) if edit else fault


def check_absent_values(reading: ParsedPage) -> Iterator[Fault]:
    numeric = [column for column in reading.columns if column.numeric]
    for clause in reading.clauses if numeric else ():
        lead = clause.passage.lead
        is_item = lead and len(clause.passage.text) < 20  # As in "enter:", with the words below.
        text = f"{lead.text[-80:]} {clause.text}" if lead and is_item else clause.text
        found = grammar.PLACEHOLDER.search(text)
        if not found or found.end() <= len(text) - len(clause.text):
            continue
        order = grammar.PLACEHOLDER_ORDER.fullmatch(clause.shape)
        named = [column for column in clause.columns if column in numeric]
        is_elsewhere = re.search(r"\b(?:prose|section|text (?:col|field|cell))", text) or any(
            _names(text, column) for column in reading.columns if not column.numeric
        )
        is_forbidden = _FORBIDDEN.search(text, 0, found.start())
        if not order and (is_forbidden or (is_elsewhere and not named)):
            continue
        mark, place, fix = found["mark"].strip("\"'"), clause.span()[0], "Ask for an empty cell."
        fatal = [column for column in named or numeric if column.ends_import]
        # A neighbour that names a column, or an introduction, may say which cells are meant.
        is_narrowed = not named and (
            any(_names(clause.passage.text, column) for column in reading.columns)
            or any(each.mentions for each in reading.beside(clause))
            or (lead and lead.text.endswith(":") and "text" in lead.text.lower())
        )
        bans = [c for c in reading.clauses if grammar.NEVER_EMPTY.fullmatch(c.text)]
        if order and order["declared"]:  # Beside other words, it may tell how papers do it.
            order = order if clause.may_declare and not reading.beside(clause) else None
        elif order and order["order"] == clause.shape and not bans:  # It does not say when.
            order = None
        if order and fatal and clause.may_order and not is_narrowed:
            edits = (_left_empty(clause, order, named), *(b.removed(reading.page) for b in bans))
            for column in fatal:
                message = f'"{mark}" is asked for in {column.name}, where any text {_ENDS_IMPORT}.'
                yield Fault("error", "not-reported", column.name, place, message, fix, edits)
            continue
        message = f'"{mark}" is asked for where a value is absent. {_fate(mark, fatal, reading)}'
        for name in [column.name for column in named] or WHOLE_PAGE:
            yield Fault("warning", "not-reported", name, place, message, fix)


def _left_empty(clause: Clause, order: re.Match[str], named: list[Column]) -> Replacement:
    if order["order"] in (None, clause.shape) or re.search("empty|blank", clause.text):
        cells = ", ".join(column.name for column in named) or "a cell"
        return clause.said_anew(f"Leave {cells} empty if the paper does not give it")
    start, end = order.span("order")
    anew = f"{clause.text[:start]}leave the cell empty{clause.text[end:]}"
    return clause.said_anew(anew if start else anew[0].upper() + anew[1:])


def _fate(mark: str, fatal: list[Column], reading: ParsedPage) -> str:
    fate = "The wiki stores no number for it, and puts in a molecule if a name contains that text."
    if mark in ("-", "?", "a dash", "a hyphen"):
        fate = "The wiki looks it up among the names of molecules, and turns it into a molecule."
    if fatal:
        fate += f" In {listed([column.name for column in fatal])} it {_ENDS_IMPORT}."
    if empty := next((p for p in reading.passages if _LEAVES_EMPTY.search(p.text)), None):
        fate += f" Line {line_of(reading.page, empty.source.start)} asks for empty cells."
    return fate


def _names(text: str, column: Column) -> re.Match[str] | None:
    name = re.escape(column.name).replace("_", "[ _]")
    return re.search(rf"(?<![\w-]){name}(?![\w-])", text, re.I)


def check_values(reading: ParsedPage) -> Iterator[Fault]:
    for column in reading.columns:
        if not (allowed := column.allowed or column.placeholders):
            continue
        fix = f"List the allowed values: {', '.join(allowed)}."
        if not column.allowed:
            fix = "These are placeholders. Put real values on the wiki's property page."
        stores = f"The wiki stores only {', '.join(allowed)}."
        about = [
            p
            for p in reading.passages
            if _names(f"{p.lead.text[-80:] if p.lead else ''} {p.text}", column)
        ]
        outside = [(p, [v for v in _offered(p.text, column) if v not in allowed]) for p in about]
        for passage, values in outside:
            if values:
                message = f"{listed(values)}: outside the allowed values of {column.name}. {stores}"
                yield Fault(
                    "warning", "not-allowed", column.name, passage.source.start, message, fix
                )
        text = " ".join(passage.text for passage in about)
        given = sum(bool(re.search(rf"(?<!\w){re.escape(v)}(?!\w)", text)) for v in allowed)
        if given * 2 < len(allowed) and not any(values for _, values in outside):
            message = f"The allowed values of {column.name} are not listed. {stores}"
            place = reading.place_of(column.name)
            yield Fault("warning", "values-not-listed", column.name, place, message, fix)


def _offered(text: str, column: Column) -> list[str]:
    """The short items that follow the column's name and "e.g.", "one of" or the like."""
    name = _names(text.partition(": ")[0], column)  # Not in what is said of another column.
    opening = name and _OFFERS.search(text, name.end())
    if not opening or grammar.NEGATION.search(text, 0, opening.end()):
        return []
    listing = re.split(r";|\. [A-Z]|(?<=[\w\"])\.$", text[opening.end() :])[0]
    aside = re.search(r"\(([^()]*,[^()]*)\)", listing)
    if aside and "," not in listing[: aside.start()]:
        listing = aside[1]
    items = (item.strip(' ".…') for item in re.split(r",? or |,? and |, | / ", listing))
    values = (item if "(" in item else item.rstrip(")") for item in items)
    prose = re.compile(r"\b(?:the|an?|as|for|in|of|it|its|etc)\b")
    return [v for v in values if 0 < len(v.split()) <= 3 and not prose.search(v)]


def check_commas(reading: ParsedPage) -> Iterator[Fault]:
    effect = "The wiki splits at every comma, even in quotes, so later values shift by a column."
    fix = 'Remove it, and say "Never put a comma in a cell."'
    for passage in reading.passages:
        labelled = reading.profile.find_column(passage.text.partition(":")[0])
        column = labelled.name if labelled else None
        invites = _INVITES_COMMAS.search(passage.text)
        example = _EXAMPLE_WITH_COMMA.search(passage.text) if labelled else None
        if (found := example or invites) and not _FORBIDS_COMMAS.search(passage.text):
            if grammar.NEGATION.search(passage.text, 0, found.start()):
                continue
            what = f"The example {found[0].strip()} has" if example else "This allows"
            message = f"{what} a comma in a cell. {effect}"
            yield Fault("warning", "comma", column, passage.span(*found.span())[0], message, fix)
    for table in reading.tables:
        for row in table.rows:
            if table.separator == "," and row.text.count(",") >= len(table.cells):
                message = f"This example row has more cells than its header. {effect}"
                yield Fault("warning", "comma", None, row.start, message, fix)
    if reading.tables and not any(_FORBIDS_COMMAS.search(p.text) for p in reading.passages):
        message = f"Nothing forbids commas in cells, as in 1,4-dioxane. {effect}"
        fix = 'Add "Never put a comma in a cell."'
        yield Fault("warning", "comma", None, reading.tables[0].header.start, message, fix)


def check_ordered_values(reading: ParsedPage) -> Iterator[Fault]:
    """Values that a sentence spells out for a column where text ends the import."""
    for clause in reading.clauses:
        shape, columns = clause.shape, [c for c in clause.columns if c.ends_import]
        if not columns or grammar.PLACEHOLDER_ORDER.fullmatch(shape):
            continue
        order = next(filter(None, (form.fullmatch(shape) for form in grammar.VALUE_ORDERS)), None)
        # Of several values the last is the one to write, as in "give 5 ± 1 as 5".
        found = order or next(reversed(list(grammar.SHOWS_VALUE.finditer(shape))), None)
        if not found or _FORBIDDEN.search(clause.text, 0, found.start("value")):
            continue
        if order:
            start, end = order.span("columns")
            columns = [c for m in clause.mentions if start <= m.start < end for c in m.columns]
        is_order = order and clause.binds and not grammar.ASIDE.search(clause.text)
        if grammar.KEEPS_UNIT.fullmatch(shape) and "¤" in found["value"]:
            continue
        value = clause.text[slice(*found.span("value"))].strip('"')
        for column in (c for c in columns if c.ends_import and not is_storable(value, c)):
            message = f'"{value}" is shown for {column.name}, where it {_ENDS_IMPORT}.'
            fix = "By hand, ask for a plain number such as 1.2e4, or for an empty cell."
            fault = Fault("warning", "ends-import", column.name, clause.span()[0], message, fix)
            yield replace(fault, severity="error") if is_order else fault


def check_examples(reading: ParsedPage) -> Iterator[Fault]:
    for table in reading.tables:
        above = [p.text for p in reading.passages if p.source.start < table.header.start]
        is_model = table.separator == "," and not (above and _BAD_EXAMPLE.search(above[-1]))
        for row in table.rows:
            cells, end = row.text.split(table.separator), row.start - 1
            for header, cell in zip(table.cells, cells, strict=False):
                column, text, start, end = header.meant, cell.strip(), end + 1, end + 1 + len(cell)
                if len(cells) != len(table.cells) or not column or text in ("", "...", "…"):
                    continue
                if is_storable(text, column):
                    continue
                rule = "not-allowed" if column.allowed else "unstorable-example"
                wanted = (
                    f"one of {', '.join(column.allowed)}" if column.allowed else "a bare number"
                )
                message = f'The wiki would not store the example "{text}" in {column.name}.'
                fix = f"Show {wanted}, or an empty cell."
                if column.ends_import and is_model and not _SLOT.fullmatch(text):
                    message = f'The example "{text}" in {column.name} {_ENDS_IMPORT}.'
                    # Emptying a cell that holds a number would teach the model to drop it.
                    edits = () if re.search(r"\d", text) else (Replacement(start, end),)
                    fix = fix if edits else f"{fix} Edit it by hand."
                    yield Fault("error", "ends-import", column.name, row.start, message, fix, edits)
                else:
                    yield Fault("warning", rule, column.name, row.start, message, fix)
