"""Rules on the page's split, its headers and its sections."""

import re
from collections.abc import Iterator, Sequence

from chembase.errors import did_you_mean
from chemwiki.lint.findings import Fault, Replacement, line_of, listed
from chemwiki.lint.reading import ParsedPage
from chemwiki.lint.tables import PageTable
from chemwiki.prompt_page import SYSTEM_MARKER, TASK_MARKER, split_page
from topics.profile import BOOKKEEPING

_COMMENT = re.compile(r"<!--.*?-->", re.S)
_LIKE_A_MARKER = re.compile(r"^\[ ?(system|task)\b[^\]\n]*\]", re.I | re.M)


def check_split(reading: ParsedPage) -> Iterator[Fault]:
    page = reading.page
    markers = sorted((page.index(m), m) for m in (SYSTEM_MARKER, TASK_MARKER) if m in page)
    first, marker = markers[0] if markers else (0, "")
    untagged = page[:first].strip()
    is_sent = split_page(page).task.strip() == untagged
    if _COMMENT.sub("", untagged).strip() and not is_sent:
        yield Fault(
            "error",
            "dropped-text",
            None,
            page.index(untagged),
            f"The wiki drops the text before {marker} on line {line_of(page, first)}, so the model "
            "never sees it.",
            f"Move it below {marker}.",
            (Replacement(0, first + len(marker), f"{marker}\n{untagged}\n"),),
        )
    for found in _LIKE_A_MARKER.finditer(page):
        meant = SYSTEM_MARKER if found[1].lower() == "system" else TASK_MARKER
        if meant not in page:
            message = f"{found[0]} is no marker of the wiki's, and is sent as ordinary text."
            yield Fault(
                "warning", "marker", None, found.start(), message, f"To split here, write {meant}."
            )


def check_headers(reading: ParsedPage) -> Iterator[Fault]:
    parameters = {column.name for column in reading.vocabulary.columns} | BOOKKEEPING
    for table in reading.tables:
        if table.separator == "," and all(cell.name in parameters for cell in table.cells):
            continue
        edits = rewritten(table, _usable(table, parameters) or list(reading.profile.by_name))
        if table.separator != ",":
            message = "The wiki splits a header only at commas, so it finds no column in this one."
            yield Fault(
                "error", "separator", None, table.header.start, message, "Use commas.", edits
            )
        for cell in table.cells:
            if cell.name in parameters or (cell.name not in table.names and not cell.meant):
                continue
            guess = did_you_mean(cell.name, parameters)
            fix = f"Write {cell.meant.name}." if cell.meant else f"{guess}Rename or remove it."
            if cell.meant and "(" in cell.name:
                fix += " A unit belongs in square brackets."
            message = (
                f"The header {cell.name} is no parameter of the template: its values are lost."
            )
            yield Fault("error", "unknown-column", cell.name, cell.start, message, fix, edits)
    yield from _conflicts(reading, parameters)


def _usable(table: PageTable, parameters: set[str]) -> list[str]:
    return [name for name in dict.fromkeys(table.names) if name in parameters]


def _conflicts(reading: ParsedPage, parameters: set[str]) -> Iterator[Fault]:
    headers = [_usable(table, parameters) for table in reading.tables]
    if all(names == headers[0] for names in headers):
        return
    longest = max(headers, key=len)
    joint = list(dict.fromkeys([*longest, *(name for header in headers for name in header)]))
    edits = tuple(edit for table in reading.tables for edit in rewritten(table, joint))
    for table, names in zip(reading.tables[1:], headers[1:], strict=True):
        if names == headers[0]:
            continue
        lacks = [name for name in headers[0] if name not in names]
        adds = [name for name in names if name not in headers[0]]
        ways = [f"{verb} {listed(n)}" for verb, n in (("lacks", lacks), ("adds", adds)) if n]
        yield Fault(
            "error",
            "conflicting-headers",
            None,
            table.header.start,
            f"This header of {len(names)} columns conflicts with the one of {len(headers[0])} on "
            f"line {line_of(reading.page, reading.tables[0].header.start)}: it "
            f"{' and '.join(ways) or 'has another order'}.",
            "Keep one header, or make them the same.",
            edits,
        )


def rewritten(table: PageTable, names: Sequence[str]) -> tuple[Replacement, ...]:
    """Gives a table these columns. Each keeps its unit and its example values."""
    index = {
        cell.meant.name if cell.meant else cell.name: number
        for number, cell in reversed(list(enumerate(table.cells)))
    }
    units = {name: table.cells[number].unit for name, number in index.items()}
    comma = next(iter(re.findall(r" ?, ?", table.header.text)), ",")
    header = comma.join(f"{n} [{units[n]}]" if units.get(n) else n for n in names)
    edits = [Replacement(table.header.start, table.header.end, header)]
    for row in table.rows:
        cells = row.text.strip().strip("|").split(table.separator)
        values = (cells[index[n]] if index.get(n, len(cells)) < len(cells) else "" for n in names)
        edits.append(
            Replacement(row.start, row.end, ",".join(v.strip().replace(",", ".") for v in values))
        )
    return tuple(edits)


def check_completeness(reading: ParsedPage) -> Iterator[Fault]:
    page, profile = reading.page, reading.profile
    for name in profile.required_sections:
        # As a heading, a label, or an item of a list. "The catalyst" in a sentence is none.
        titled = (
            rf"(?:^[\W\d]*|[=\"“,:] ?|\band ){re.escape(name)}(?: ?[=\"”,:.(*']|\s*$| and | [-–])"
        )
        if not re.search(titled, page, re.M):
            message = f"The required section {name} is not asked for."
            yield Fault("warning", "missing-section", None, 0, message, f"Add == {name} ==.")
    if not reading.tables:
        message = "The page gives no CSV header, so the model will make up its own column names."
        fix = f"Add the line: {','.join(profile.by_name)}"
        yield Fault("warning", "no-header", None, 0, message, fix)
        return
    asked = {column.name for column in reading.columns}
    for name in (name for name in profile.by_name if name not in asked):
        message = f"The column {name} is missing from the header, so it is never filled."
        yield Fault("warning", "missing-column", name, reading.place_of(name), message, "Add it.")
    for table in reading.tables:
        for name in dict.fromkeys(n for n in table.names if table.names.count(n) > 1):
            message = f"The header has {name} twice, and the wiki keeps one of the values."
            yield Fault(
                "warning", "repeated-column", name, table.header.start, message, "Remove one."
            )
