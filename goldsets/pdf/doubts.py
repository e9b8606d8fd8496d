"""Finding what could not be repaired, and telling it in a few flags."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from goldsets.pdf.text import BESIDE_A_NUMBER, CELL_BORDER, UNREADABLE, Flag

# A problem on more pages than this gives one flag, not one a page.
MOST_FLAGS_OF_A_KIND = 3
QUOTES_IN_A_FLAG = 3


class Doubt(NamedTuple):
    """A place in a PDF whose text may have been read wrongly."""

    page: int
    problem: str
    quote: str = ""


def unreadable_glyphs(pages: Sequence[str]) -> Iterator[Doubt]:
    for number, text in enumerate(pages, 1):
        for match in re.finditer(f"{UNREADABLE}[{UNREADABLE}\\s]*", text):
            problem = f"Characters that could not be identified are written as {UNREADABLE}"
            yield Doubt(number, problem, _quote(text, match.start()))


def pictured_tables(number: int, text: str) -> Iterator[Doubt]:
    """For a page with a picture on it: a table's caption, and no rows to go with it."""
    caption = re.search(r"^(?:Table|TABLE) S?\d+(?:[.:]|$| \|| [A-Z])", text, re.M)
    if caption and text.count(CELL_BORDER) < 2:
        problem = "A table may be a picture, in which case its values are missing"
        yield Doubt(number, problem, " ".join(text[caption.start() :][:36].split()))


def _quote(text: str, position: int) -> str:
    return " ".join(text[max(0, position - 18) : position + 18].split())


def grouped(doubts: Iterable[Doubt]) -> tuple[Flag, ...]:
    by_problem: dict[str, list[Doubt]] = defaultdict(list)
    for doubt in sorted(doubts, key=lambda doubt: doubt.page):
        by_problem[doubt.problem].append(doubt)
    flags: list[Flag] = []
    for alike in by_problem.values():
        by_page = [list(group) for _, group in groupby(alike, key=lambda doubt: doubt.page)]
        flags += map(_flag, by_page if len(by_page) <= MOST_FLAGS_OF_A_KIND else [alike])
    return tuple(sorted(flags, key=lambda flag: flag.page))


def _flag(alike: Sequence[Doubt]) -> Flag:
    message = alike[0].problem
    if len(pages := sorted({doubt.page for doubt in alike})) > 1:
        message += f" (pages {', '.join(map(str, pages))})"
    quotes = list(dict.fromkeys(f'"{doubt.quote}"' for doubt in alike if doubt.quote))
    quotes.sort(key=lambda quote: not BESIDE_A_NUMBER.search(quote))
    if quotes:
        message += f": {', '.join(quotes[:QUOTES_IN_A_FLAG])}"
    if len(quotes) > QUOTES_IN_A_FLAG:
        message += f" and {len(quotes) - QUOTES_IN_A_FLAG} more"
    return Flag(alike[0].page, f"{message}.")
