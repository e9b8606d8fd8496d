"""Finds the CSV headers on a page, with the example rows under them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from chemwiki.lint.grammar import HEARSAY, NOT_THE_TABLE
from chemwiki.lint.passages import FENCE, PageLine, sentences, without_markup
from chemwiki.lint.vocabulary import Vocabulary
from topics.profile import BOOKKEEPING, Column

_ANNOUNCES = re.compile(
    r"\bheaders?\b|\b(?:heading|first|title) (?:row|line)\b|\bcolumn (?:names|headings|titles)\b"
    r"|\bexactly (?:these|the following) (?:\w+ )?columns\b|\bcolumns,? (?:are )?in this order\b"
    r"|\b(?:csv|table)\b.{0,30}\b(?:with|has|have) (?:the |these |following |exactly )*columns\W*$",
    re.I,
)
_ANY_HEADER = re.compile(r"\b(?:an?|some|like|such as|if|when|columns of)\b(?! csv| table)", re.I)
_HINTS = re.compile(r"\b(?:columns|fields|csv|table|format)(?: are| is)?\W*$", re.I)
_ENCLOSED = re.compile(r'`+(?:csv)?([^`]+)`|<(?:pre|code)>(.+?)</|"([^"]+)"|“([^”]+)”')
_INTRODUCTION = re.compile(
    r"[^,]*(?::[*']*|\b(?:header(?: row| line)?|columns) (?:is|are|must be)\b"
    r"|\b(?:with|has|have) (?:the|these) columns) ?|[^:\[]*: "
)
_BRACKETED = re.compile(r"\[([^\[\]]*)\]")
_LIKE_A_VALUE = re.compile(r"[-<>~. +]*\d[-<>~\d. eE+]*|[-<>~. +]+|<.*>|.*:.*", re.S)
_ELLIPSIS = ("", "...", "…", "etc", "etc.")
_IN_CSV, _IN_CODE = "```csv", "```"
_LONGEST_HEADER = 10_000
"""In characters. A longer line is read as prose."""
_MOST_LINES = 30
"""Over which one header may be wrapped."""
_LONGEST_NAME = 6
"""In words, without those in square brackets."""


@dataclass(frozen=True)
class HeaderCell:
    """A cell of a CSV header on a prompt page."""

    text: str
    start: int
    name: str
    """As the wiki reads it."""
    unit: str
    """What stands in brackets of either kind."""
    meant: Column | None


@dataclass(frozen=True)
class PageTable:
    """A CSV header on a prompt page, with the example rows under it."""

    header: PageLine
    cells: tuple[HeaderCell, ...]
    separator: str
    rows: tuple[PageLine, ...] = ()

    @property
    def names(self) -> list[str]:
        """With each slip read as what it stands for."""
        names = (cell.meant.name if cell.meant else cell.name for cell in self.cells)
        return [name for name in names if name not in _ELLIPSIS]

    @property
    def known(self) -> int:
        return sum(cell.meant is not None or cell.name in BOOKKEEPING for cell in self.cells)


def find_tables(lines: Sequence[PageLine], page: str, vocabulary: Vocabulary) -> list[PageTable]:
    """A list of columns is a header only where the page presents it as one."""
    sure: list[PageTable] = []
    doubtful: list[PageTable] = []
    previous, fenced, reached = "", False, 0
    for index, line in enumerate(lines):
        if not line.text.strip() or line.start < reached:
            continue
        if FENCE.fullmatch(line.text):
            opens = line.text.strip() not in ("```", "~~~", "</pre>")
            fenced = opens or (not fenced and line.text.strip() != "</pre>")
            previous = "" if not fenced else _IN_CSV if "csv" in line.text else _IN_CODE
            continue
        whole = _unwrapped(lines, index, page)
        for piece, introduction in _pieces(whole):
            if (table := _table(piece, vocabulary)) is None:
                continue
            cue = _last_sentence(introduction if re.search(r"\w", introduction) else previous)
            if (rank := _rank(table, cue, introduction)) is None:
                continue
            rows = tuple(_rows(lines[index:], whole.end, table, fenced))
            (sure if rank == "sure" else doubtful).append(replace(table, rows=rows))
            reached = rows[-1].end if rows else whole.end
            break
        previous = line.text[-_LONGEST_HEADER:]
    main = max(sure or doubtful, key=lambda table: table.known, default=None)
    enough = max(0.7 * main.known, 4) if main else 0
    copies = [t for t in doubtful if t is main or (t.known >= enough and _stands_alone(t, page))]
    return sorted([*sure, *copies], key=lambda table: table.header.start)


def _last_sentence(text: str) -> str:
    return next((text[start:end] for start, end in reversed(sentences(text.strip()))), "")


def _stands_alone(table: PageTable, page: str) -> bool:
    before = page[: table.header.start].rpartition("\n")[2]
    return not (before + page[table.header.end :].partition("\n")[0]).strip(" `")


def _unwrapped(lines: Sequence[PageLine], index: int, page: str) -> PageLine:
    """A line that ends with a comma goes on in the next, if that is a list too."""
    last = index
    while lines[last].text.rstrip().endswith(",") and lines[last].text.count(",") > 1:
        following = lines[last + 1].text if last + 1 < min(len(lines), index + _MOST_LINES) else ""
        if not re.match(r"\s*[^\W\d]", following) or re.search(
            r", *(?:[,\d]|$)", following.rstrip(" ,")
        ):
            break
        last += 1
    return PageLine(page[lines[index].start : lines[last].end], lines[index].start)


def _pieces(line: PageLine) -> Iterator[tuple[PageLine, str]]:
    """The parts of a line that could be a header, each with the text that introduces it."""
    if len(line.text) > _LONGEST_HEADER or not re.search(r"[,;|\t]", line.text):
        return
    for found in _ENCLOSED.finditer(line.text):
        group = found.lastindex or 0
        is_block = found[0].startswith(("<pre>", "```csv"))
        introduction = "Header:" if is_block else line.text[: found.start()]
        yield PageLine(found[group], line.start + found.start(group)), introduction
    opening = _INTRODUCTION.match(line.text)
    for start in dict.fromkeys((opening.end() if opening else 0, 0)):
        text = re.split(r"(?<!\.\.)\.(?: [A-Z]|\s*$)", line.text[start:])[0].rstrip()
        blank = len(text) - len(text.lstrip())
        yield PageLine(text[blank:], line.start + start + blank), line.text[:start]


def _table(piece: PageLine, vocabulary: Vocabulary) -> PageTable | None:
    separator = max(",;\t|", key=piece.text.count)
    texts = piece.text.split(separator)
    lengths = (len(_BRACKETED.sub("", text).split()) for text in texts)
    if len(texts) < 2 or any(length > _LONGEST_NAME for length in lengths):
        return None
    cells: list[HeaderCell] = []
    position = piece.start
    for text in texts:
        last = len(cells) == len(texts) - 1
        for part in re.split(r"(?<= )and(?= )", text) if last else [text]:
            start = position + len(part) - len(part.lstrip())
            cells.append(replace(_cell(part.strip(), vocabulary), start=start))
            position += len(part) + len("and")
        position += len(separator) - len("and")
    return PageTable(
        piece, tuple(cell for cell in cells if cell.text or separator == ","), separator
    )


@lru_cache(maxsize=8192)
def _cell(text: str, vocabulary: Vocabulary) -> HeaderCell:
    plain = without_markup(text)[0]
    name = _BRACKETED.sub("", text.strip("`")).strip()
    exact = next((column for column in vocabulary.columns if column.name == name), None)
    aside = _BRACKETED.search(plain) or (
        None if exact else re.search(r"\((.*)\)| (?:in|/) (.+)", plain)
    )
    bare = (plain.replace(aside[0], "") if aside else plain).strip("\"' ")
    unit = aside[aside.lastindex or 0].strip() if aside else ""
    return HeaderCell(text, 0, name, unit, exact or vocabulary.meant_by(bare))


def _rank(table: PageTable, cue: str, introduction: str) -> Literal["sure", "doubtful"] | None:
    names = [cell.name for cell in table.cells if cell.name not in _ELLIPSIS]
    exact = sum(cell.meant is not None and cell.meant.name == cell.name for cell in table.cells)
    # The wiki takes a block's first line for the header, whatever one of its cells looks like.
    opens_block = cue == _IN_CSV and exact * 2 > len(names)
    if len(names) < 2 or (not opens_block and any(map(_LIKE_A_VALUE.fullmatch, names))):
        return None
    inline = bool(re.search(r"\w", introduction))
    mostly_known = table.known * 2 >= len(names)
    terse = all(cell.meant or len(cell.name.split()) <= 3 for cell in table.cells)
    if cue in (_IN_CSV, _IN_CODE) or _ANNOUNCES.search(cue):
        if mostly_known:
            is_remark = HEARSAY.search(cue) or NOT_THE_TABLE.search(cue) or _ANY_HEADER.search(cue)
            return "doubtful" if is_remark else "sure"
        # A header of other names altogether, unless the page has a real one.
        announced = not inline and (cue == _IN_CSV or cue.endswith(":") or table.known > 1)
        return "doubtful" if announced and terse else None
    if not (mostly_known and terse) or table.separator != ",":
        return None
    if inline or cue.endswith(":"):
        is_prose = inline and "(" in table.header.text
        is_long = not inline and table.known >= 4 and not re.search(r"\bin \S+:$", cue)
        return "doubtful" if (_HINTS.search(cue) and not is_prose) or is_long else None
    return "doubtful" if table.known >= 3 else None


def _rows(
    lines: Sequence[PageLine], after: int, table: PageTable, fenced: bool
) -> Iterator[PageLine]:
    width = table.header.text.count(table.separator)
    for line in (line for line in lines if line.start > after):
        text, count = line.text.strip(), line.text.count(table.separator)
        looks_like_data = (
            count >= width and not text.endswith((".", ":")) and re.search(r"\d", text)
        )
        if FENCE.fullmatch(text) or not count or not (fenced or looks_like_data):
            return
        yield line
