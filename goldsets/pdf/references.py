"""Dropping a paper's reference list, which is long and holds no experiments."""

import re
from collections.abc import Sequence

from goldsets.pdf.text import CELL_BORDER

# This many lines without a citation, or one paragraph this long, are the end of the list.
LONGEST_INTERRUPTION = 8
LONGEST_OTHER_LINE = 300

_NUMBERING = r"[#*■\s]*(?:(?:[A-Z]?\d+(?:\.\d+)*|[IVX]+)[.)]?[\s|]+)?"
_HEADING = re.compile(
    rf"{_NUMBERING}(?:(?:notes and |supplementary |supporting )?references?"
    r"(?: (?:and|&) (?:foot)?notes| cited| list)?"
    r"|bibliography|literature(?: cited)?|works cited)[:.*\s]*",
    re.I,
)
_OTHER_SECTION = re.compile(
    rf"{_NUMBERING}(?:(?:appendix|appendices|table|figure|fig\.|scheme)\b"
    r"|(?:(?:online |materials and )?methods|experimental|supp(?:orting|lementary)|extended data"
    r"|acknowledge?ments?|author contributions|conflicts? of interest)\b[^\d,;]{0,40}$)",
    re.I,
)
_YEAR = r"(?<![\d.])(?:1[89]|20)\d\d[a-z]?(?!\w|\.\d)"
_INITIAL = r"\b[A-Z]\.(?:[ ,;-]|[A-Z]\.)"
_CITATION = re.compile(
    rf"{_YEAR}\)?[,;:] ?\(?\d|\d ?\({_YEAR}\)|\({_YEAR}\)[.,]? ?(?:\d|$)|{_INITIAL}.*{_YEAR}"
    rf"|{_INITIAL}.{{0,30}}{_INITIAL}|doi(?:\.org|:)|\[CrossRef\]|\bpp?\. ?\d"
    rf"|^\W?\d{{1,3}}[.)\]] .*{_YEAR}",
)
_ENTRY_START = re.compile(r"\W?\d{1,3}[.)\]]?\s|\S+(?: \S+)?, [A-Z]\.|\S+ [A-Z]{1,2}[.,]|[A-Z]\. ")
_MEASUREMENT = re.compile(r"× ?10|±|°C|\d ?(?:[mµn]?M|kJ|kcal)\b")


def without_references(pages: Sequence[str]) -> tuple[str, ...]:
    """The same number of pages, less each list of citations that stands under a heading."""
    lines = [(number, line) for number, page in enumerate(pages) for line in page.split("\n")]
    texts = [line.strip() for _, line in lines]
    dropped: set[int] = set()
    for index, text in enumerate(texts):
        if _HEADING.fullmatch(text) and (entries := _list_after(index, texts)):
            dropped |= {index, *entries}
    kept: list[list[str]] = [[] for _ in pages]
    for index, (number, line) in enumerate(lines):
        if index not in dropped:
            kept[number].append(line)
    return tuple("\n".join(page) for page in kept)


def _list_after(heading: int, lines: Sequence[str]) -> list[int]:
    """The indexes of the list's lines. What follows the last citation is never among them."""
    entries: list[int] = []
    # Parts of an entry and running heads, if another citation follows.
    pending: list[int] = []
    blank: list[int] = []
    is_interrupted = False
    for index in range(heading + 1, len(lines)):
        line = lines[index]
        if not line:
            blank.append(index)
        elif _OTHER_SECTION.match(line):
            is_interrupted = True
        elif _is_citation(line) and (not is_interrupted or _resumes(line)):
            entries += [index] if is_interrupted else [*blank, *pending, index]
            pending, blank, is_interrupted = [], [], False
        elif len(pending) >= LONGEST_INTERRUPTION or len(line) > LONGEST_OTHER_LINE:
            is_interrupted = True
        elif not (_MEASUREMENT.search(line) or _is_table_row(line)):
            pending.append(index)
        if is_interrupted and not entries:
            break
    return entries


def _is_table_row(line: str) -> bool:
    return line.count(CELL_BORDER) > 1


def _is_citation(line: str) -> bool:
    if _is_table_row(line):
        return False
    # A note among the references may report a value.
    if _MEASUREMENT.search(line) and not (_ENTRY_START.match(line) and re.search(_YEAR, line)):
        return False
    is_prose = len(line) > LONGEST_OTHER_LINE and len(re.findall(_INITIAL, line)) < 2
    return bool(_CITATION.search(line)) and (not is_prose or bool(_ENTRY_START.match(line)))


def _resumes(line: str) -> bool:
    """Whether the list goes on after a table or a section that was set in the middle of it."""
    return bool(
        _ENTRY_START.match(line)
        and re.search(_YEAR, line)
        and re.search(_INITIAL, line[:40])
        and CELL_BORDER not in line
        and not _MEASUREMENT.search(line)
    )
