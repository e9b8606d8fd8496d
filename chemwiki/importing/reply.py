"""Reads a model's reply as the wiki's import does, faults included."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from chembase.limits import CELL_CHARACTERS, COLUMNS, REPLY_CHARACTERS, ROWS, Limit
from chemwiki.importing.tables import TABLE_START, ReplyTable, blocks, split_table, table_lines
from topics.profile import BOOKKEEPING, Profile, Row
from topics.units import parse_unit, unit_or_opaque

_TABLE_END = {"```csv": "```", "<pre>": "</pre>"}
_HEADER_ASIDE = re.compile(r"\[[^\[\]]*\]")
_BARE_NUMBER = re.compile(r"(?=.*\d)(?:[^a-zµμ°%]|[ex](?= ?[-+−]?\d))+", re.I)
_LOCANTS = re.compile(r"(?<![\w.+-])(?:\d\d?|[NOS])['′]*(?:,(?:\d\d?|[NOS])['′]*)+-(?=[^\W\d]|\()")


@dataclass(frozen=True)
class Extraction:
    """A reply or a saved table, read: its cells as they were written, and its prose."""

    rows: tuple[Row, ...]
    sections: dict[str, str] | None = None
    """Prose by heading. None for a saved table, which has no page to judge."""
    has_table: bool = True
    problems: tuple[str, ...] = ()
    """What went wrong in reading, in words for a prompt's author."""
    prose: str = ""
    """All that is not a table."""
    ragged: tuple[int, ...] = ()
    """The rows, from 0, that are wider or narrower than their header."""
    past: Limit | None = None
    """The limit for which the reply was not read."""
    tables: tuple[ReplyTable, ...] = ()
    """All that the wiki's import finds, whatever their columns. Empty without a wiki schema."""
    places: tuple[tuple[int, int], ...] = ()
    """For each of `rows`, its table and its row there."""


def oversized(limit: Limit) -> Extraction:
    problem = f"The reply was not read: it has {limit.excess}."
    return Extraction((), {}, has_table=False, problems=(problem,), past=limit)


def read_reply(reply: str, profile: Profile, *, as_meant: bool = False) -> Extraction:
    """`as_meant` departs from the wiki: it keeps a cell's comma, and a header's unit.

    Only a topic with a wiki schema is held to the import's very delimiters and white space.
    """
    if len(reply) > REPLY_CHARACTERS.most:
        return oversized(REPLY_CHARACTERS)
    exact, known = profile.has_wiki and not as_meant, profile.by_name
    rows: list[Row] = []
    ragged: list[int] = []
    problems: list[str] = []
    prose: list[str] = []
    tables: list[ReplyTable] = []
    places: list[tuple[int, int]] = []
    has_table = False
    for is_table, text in blocks(reply) if exact else _matching_blocks(reply):
        if not is_table:
            prose.append(text)
            continue
        if exact:
            lines = table_lines(text)
            if limit := _limit_passed_by(lines, sum(len(table.rows) for table in tables)):
                return oversized(limit)
            tables.append(split_table(lines))
            header = list(tables[-1].header)
        else:
            lines = [line for line in text.split("\n") if line.strip()]
            names = [] if not lines else _unquoted(lines[0]) if as_meant else lines[0].split(",")
            header = [_HEADER_ASIDE.sub("", name).strip() for name in names]
        problems += _header_problems(header, profile)
        if profile.by_name.keys().isdisjoint(header):
            continue
        if limit := _limit_passed_by(lines, len(rows)):
            return oversized(limit)
        has_table = True
        filled = {n: line for n, line in enumerate(lines[1:]) if line.strip()}
        cells = [_as_meant(x, len(header)) if as_meant else x.split(",") for x in filled.values()]
        problems += _width_problems(cells, len(header))
        ragged += [n for n, row in enumerate(cells, len(rows)) if len(row) != len(header)]
        if exact:
            places += [(len(tables) - 1, n) for n in filled]
            rows += [
                {name: tables[-1].rows[n][name] for name in header[: len(row)] if name in known}
                for n, row in zip(filled, cells, strict=True)
            ]
        else:
            units = [_other_unit(name, profile) if as_meant else "" for name in names]
            rows += [
                {
                    name: _with_unit(cell.strip(), unit)
                    for name, unit, cell in zip(header, units, row, strict=False)
                    if name in known
                }
                for row in cells
            ]
    if not has_table:
        problems.append(_why_no_table(reply, prose[-1]))
    text = "\n".join(prose).strip()
    extraction = Extraction(
        tuple(rows), _sections(text), has_table, tuple(problems), text, tuple(ragged)
    )
    return replace(extraction, tables=tuple(tables), places=tuple(places))


def _limit_passed_by(lines: list[str], rows_before: int) -> Limit | None:
    """Of a table's lines, the first of which is its header."""
    if rows_before + len(lines) - 1 > ROWS.most:
        return ROWS
    if any(line.count(",") >= COLUMNS.most for line in lines):
        return COLUMNS
    cells = (cell for line in lines if len(line) > CELL_CHARACTERS.most for cell in line.split(","))
    return CELL_CHARACTERS if any(len(cell) > CELL_CHARACTERS.most for cell in cells) else None


def _other_unit(heading: str, profile: Profile) -> str:
    """The unit in a header's brackets, unless it is the one that a bare number is read in."""
    column = profile.by_name.get(_HEADER_ASIDE.sub("", heading).strip())
    aside = _HEADER_ASIDE.search(heading)
    if not (column and column.reply_unit and aside):
        return ""
    text = aside[0][1:-1].strip()
    unit = parse_unit(text, column.family)
    return text if unit and unit != unit_or_opaque(column.reply_unit, column.family) else ""


def _with_unit(cell: str, unit: str) -> str:
    return f"{cell} {unit}" if unit and _BARE_NUMBER.fullmatch(cell) else cell


def _as_meant(line: str, width: int) -> list[str]:
    """A comma stays in its cell between quotes, or in "1,4-" if that makes the row fit."""
    cells = _unquoted(line)
    if len(cells) > width:
        guarded = _LOCANTS.sub(lambda locants: locants[0].replace(",", "\x1f"), line)
        if len(joined := _unquoted(guarded)) == width:
            return [cell.replace("\x1f", ",") for cell in joined]
    return cells


def _unquoted(line: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line.strip()], skipinitialspace=True, strict=True))
    return line.split(",")


def _matching_blocks(reply: str) -> Iterator[tuple[bool, str]]:
    """Like `blocks`, but a table ends only at the ending that belongs to its opening."""
    position = searched = 0
    unclosed = set()
    while start := TABLE_START.search(reply, searched):
        closing = _TABLE_END[start[0]]
        end = -1 if closing in unclosed else reply.find(closing, start.end())
        if end < 0:
            unclosed.add(closing)
            searched = start.end()
            continue
        yield False, reply[position : start.start()]
        yield True, reply[start.end() : end]
        position = searched = end + len(closing)
    yield False, reply[position:]


def _sections(prose: str) -> dict[str, str]:
    """Text by heading. A section also holds the text of its subsections."""
    sections: dict[str, list[str]] = {}
    open_headings: list[tuple[int, str]] = []
    for line in map(str.strip, prose.split("\n")):
        level = min(len(line) - len(line.lstrip("=")), len(line) - len(line.rstrip("=")), 6)
        if level and (title := line.strip("= '")):
            open_headings = [*(h for h in open_headings if h[0] < level), (level, title)]
            sections.setdefault(title, [])
        else:
            for _, heading in open_headings:
                sections[heading].append(line)
    return {title: "\n".join(lines).strip() for title, lines in sections.items()}


def _header_problems(header: list[str], profile: Profile) -> list[str]:
    known = {"", *profile.by_name, *BOOKKEEPING}
    unknown = [name[:40] for name in header if name not in known]
    if not unknown:
        return []
    listed = ", ".join(unknown[:5]) + (" and more" if len(unknown) > 5 else "")
    return [f"The wiki drops columns whose names are not exactly its own: {listed}."]


def _width_problems(rows: list[list[str]], width: int) -> list[str]:
    problems = []
    if long := sum(len(row) > width for row in rows):
        problems.append(
            f"{long} of the rows had more cells than the header. The wiki splits at every comma, "
            "also between quotes, so later values land in the wrong column."
        )
    if short := sum(len(row) < width for row in rows):
        problems.append(f"{short} of the rows had fewer cells than the header.")
    return problems


def _why_no_table(reply: str, last_prose: str) -> str:
    if not reply.strip():
        return "The reply is empty."
    if TABLE_START.search(last_prose):
        return "The table is never closed, so the wiki imports none."
    return "The reply has no table that the wiki can read: a ```csv block with the topic's header."
