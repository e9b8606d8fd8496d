"""Finding and dropping a paper's reference list, which is long and holds no experiments."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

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
# Where in a journal a work stands. An author and a year, as prose cites them, are not enough.
_PLACE_IN_A_JOURNAL = re.compile(
    rf"{_YEAR} ?[,;]? ?\d{{1,4}} ?(?:\(\d+\))?[,: ] ?[A-Ze]?\d+(?![\d.]*\d ?[%°])"
    rf"|\d ?\({_YEAR}\)|doi(?:\.org|:)|DOI:|\[CrossRef\]|\bpp\. ?\d"
)
_SMALL_WORD = re.compile(r"\b[a-z]{2,}\b")
_LIST_OPENING = re.compile(r"^References\b|(?:^|(?<!Fig)\. )(?:1\.|\[1\])(?: |$)")
_FEWEST_ENTRIES = 4
_LONGEST_ENTRY = 450


def without_references(pages: Sequence[str]) -> tuple[str, ...]:
    """The same number of pages, less each list of citations that stands under a heading."""
    listed, kept = listed_references(pages), []
    for number, page in enumerate(pages):
        starts = {span.start for span in listed.get(number, ())}
        kept.append("\n".join(line for start, line in _lines(page) if start not in starts))
    return tuple(kept)


def listed_references(pages: Sequence[str]) -> dict[int, list[range]]:
    """By page, from 0: the spans of the lines of each list that stands under a heading."""
    lines = [(number, *line) for number, page in enumerate(pages) for line in _lines(page)]
    texts = [line.strip() for *_, line in lines]
    dropped: set[int] = set()
    for index, text in enumerate(texts):
        if _HEADING.fullmatch(text) and (entries := _list_after(index, texts)):
            dropped |= {index, *entries}
    spans: dict[int, list[range]] = {}
    for number, start, line in (lines[index] for index in sorted(dropped)):
        spans.setdefault(number, []).append(range(start, start + len(line)))
    return spans


def running_references(sentences: Sequence[str]) -> set[int]:
    """The indexes of the references that no heading sets apart, and of running heads.

    A list is known by the places in journals that follow each other closely.
    """
    lists: list[list[int]] = []
    found, gap = set[int](), _LONGEST_ENTRY
    for index, text in enumerate(sentences):
        is_data = _is_table_row(text) or _MEASUREMENT.search(text)
        if not is_data and _PLACE_IN_A_JOURNAL.search(text):
            if gap >= _LONGEST_ENTRY:
                lists.append([])
            lists[-1].append(index)
            gap = 0
            if not _SMALL_WORD.search(text) and re.search("[A-Z][a-z]{2}", text):
                found.add(index)
        else:
            gap += _LONGEST_ENTRY if _is_table_row(text) else len(text)
    for entries in lists:
        if len(entries) >= _FEWEST_ENTRIES:
            found.update(range(_list_start(entries[0], sentences), entries[-1] + 1))
    return found


def _list_start(first_place: int, sentences: Sequence[str]) -> int:
    """The first entry's authors and title come before its place in a journal."""
    length = 0
    for index in range(first_place, -1, -1):
        if opening := _LIST_OPENING.search(sentences[index]):
            return index + 1 if opening.start() else index
        length += len(sentences[index])
        if length > _LONGEST_ENTRY:
            break
    return first_place


def _lines(page: str) -> Iterator[tuple[int, str]]:
    """Each with the place where it starts."""
    lines = page.split("\n")
    return zip(accumulate((len(line) + 1 for line in lines), initial=0), lines, strict=False)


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
