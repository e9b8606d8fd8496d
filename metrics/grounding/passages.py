"""A paper's passages, its tables, and the parts of it that report nothing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from goldsets.pdf.references import listed_references, running_references
from metrics.grounding.printed import heading_units, numbers_in
from topics.typography import plain

_LINE = re.compile(r"\S.*")
_SENTENCE = re.compile(r"\S.*?(?:(?<!\bFig)(?<!\bca)(?<!\bvs)(?<!\bal)[.!?](?= +[A-Z])|$)")
_LONGEST_ROW = 600
"""A longer line is prose that was set beside something else."""
_HEADER_LINES = 3
_RULE = re.compile(r"[|:\s-]*---[|:\s-]*")
_FIGURE = re.compile(r"[-+~<>≤≥( ]*\.?\d")
_INSTITUTION = re.compile(
    r"Universi|Institu[tz]|Department|Dipartimento|Laborator|College|Faculty|Academy"
    r"|School of|Cent(?:er|re) (?:for|of)|Co\., Ltd"
)
_CONTACT = re.compile(r"\w@\w[\w-]*\.[a-z]{2}")
_SMALL_WORD = re.compile(r"(?<![\w@.^-])(?!and\b|for\b|the\b|und\b|des\b)[a-z]{3,}\b(?![@.]\w)")
_MOST_SMALL_WORDS = 3


@dataclass(frozen=True, slots=True)
class Passage:
    """A sentence or a table's row."""

    page: int
    """From 1."""
    start: int
    end: int
    """The span in that page's text."""
    text: str


def split_passages(pages: Sequence[str]) -> list[Passage]:
    passages = []
    for page, text in enumerate(pages, 1):
        for line in _LINE.finditer(text):
            is_row = line[0].count("|") > 1 and len(line[0]) <= _LONGEST_ROW
            parts = [line] if is_row else _SENTENCE.finditer(text, *line.span())
            passages += [Passage(page, part.start(), part.end(), part[0]) for part in parts]
    return passages


def find_tables(passages: Sequence[Passage], pages: Sequence[str]) -> Iterator[range]:
    """The passages of each table: two or more lines with borders, and no blank one between."""

    def continues(above: Passage, line: Passage) -> bool:
        if "| " not in above.text or "| " not in line.text:
            return False
        return above.page < line.page or pages[line.page - 1].count("\n", above.end, line.start) < 2

    top = 0
    for end in range(1, len(passages) + 1):
        if end == len(passages) or not continues(passages[end - 1], passages[end]):
            if end - top > 1:
                yield range(top, end)
            top = end


def header_length(lines: Sequence[str]) -> int:
    """How many of a table's lines, in `plain` text, head its columns."""
    length, spans_columns = 1, "" in _cells(lines[0])[1:]
    for number, line in enumerate(lines[1:_HEADER_LINES], 2):
        cells = _cells(line)
        if _RULE.fullmatch(line):
            continue
        figures = [cell for cell in cells[1:] if _FIGURE.match(cell) and "10^" not in cell[:3]]
        if figures or not (spans_columns or line[:1] == "|" != line[-1:] or heading_units(line)):
            break
        length = number
    return length


def find_apparatus(
    passages: Sequence[Passage], texts: Sequence[str], pages: Sequence[str]
) -> set[int]:
    """The numbers of the references and affiliations. `texts` are the passages, made `plain`."""
    listed = listed_references(pages)
    found = running_references(texts) | {n for n, text in enumerate(texts) if _is_affiliation(text)}
    for number, passage in enumerate(passages):
        if any(passage.start in span for span in listed.get(passage.page - 1, ())):
            found.add(number)
    return found


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in plain(line).strip("|").split("|")]


def _is_affiliation(text: str) -> bool:
    """An address, unlike a sentence that names an institute, has few small words and no units."""
    if not (_CONTACT.search(text) or (_INSTITUTION.search(text) and "," in text)):
        return False
    if text.count("|") > 1 or len(_SMALL_WORD.findall(text)) > _MOST_SMALL_WORDS:
        return False
    return not any(unit for _, unit in numbers_in(text))
