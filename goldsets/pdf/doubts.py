"""Finding what could not be repaired, and telling it in a few flags."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from goldsets.pdf.fonts import encoding_of, is_adobe_symbol
from goldsets.pdf.text import CELL_BORDER, UNREADABLE, Flag
from goldsets.pdf.words import Glyph, Line, Word

# A problem on more pages than this gives one flag, not one a page.
MOST_FLAGS_OF_A_KIND = 3
QUOTES_IN_A_FLAG = 3

# Fonts whose lone letters are what they seem: variables, labels and compound numbers.
_TEXT_FONT = re.compile(
    r"ital|obli|bold|black|[-.,](B|I|BI|It)\d*(\+|$)|^CM(MI|R|BX|TI|SS)"
    r"|arial|helvet|times|calibri|cambria|courier|nimbus|myriad|palatino|minionpro",
    re.I,
)
_SYMBOL_FONT = re.compile(r"^Adv|sym|greek|math|pi\b|ding", re.I)
# What symbol fonts report in place of their signs.
_STAND_IN = re.compile(r"[A-Za-z0-9\\$@#^&?!,.;:\[\]{}¼½þðÞ´£]")
_MICRO_UNIT = re.compile(r"(?<![A-Za-z])[ml](M|[mLlgsAVW]|mol)\b")


class Doubt(NamedTuple):
    """A place in a PDF whose text may have been read wrongly."""

    page: int
    problem: str
    quote: str = ""


def unreadable_glyphs(pages: Sequence[str]) -> Iterator[Doubt]:
    for number, text in enumerate(pages, 1):
        for match in re.finditer(f"{UNREADABLE}[{UNREADABLE}\\s]*", text):
            problem = f"Characters that the PDF does not identify are written as {UNREADABLE}"
            yield Doubt(number, problem, _quote(text, match.start()))


def pictured_tables(number: int, text: str) -> Iterator[Doubt]:
    """For a page with a picture on it: a table's caption, and no rows to go with it."""
    caption = re.search(r"^(?:Table|TABLE) S?\d+(?:[.:]|$| \|| [A-Z])", text, re.M)
    if caption and text.count(CELL_BORDER) < 2:
        problem = "A table may be a picture, in which case its values are missing"
        yield Doubt(number, problem, " ".join(text[caption.start() :][:36].split()))


def suspect_characters(pages: Sequence[Sequence[Line]]) -> Iterator[Doubt]:
    """Characters from a font that never spells a word: they may be Greek, or signs."""
    spelling = {font for lines in pages for line in lines for font in _spelling_fonts(line)}
    for number, lines in enumerate(pages, 1):
        for line in lines:
            text = " ".join(word.text for word in line.words)
            start = 0
            for word in line.words:
                for glyph in word.glyphs:
                    is_doubted = glyph.font not in spelling or encoding_of(glyph.font)
                    if is_doubted and _is_suspect(glyph, word):
                        problem = f"The font {glyph.font} may print other signs than the text has"
                        yield Doubt(number, problem, _quote(text, start))
                    start += len(glyph.text)
                start += 1


def _spelling_fonts(line: Line) -> Iterator[str]:
    # A heading may be spaced out, letter by letter.
    is_spaced_out = len(line.words) > 5 and all(len(word.text) == 1 for word in line.words)
    words = [word.glyphs for word in line.words]
    for glyphs in [sum(words, ())] if is_spaced_out else words:
        for font, run in groupby(glyphs, key=lambda glyph: glyph.font):
            if re.search(r"[A-Za-z]{3}|\d\.?\d", "".join(glyph.text for glyph in run)):
                yield font


def _is_suspect(glyph: Glyph, word: Word) -> bool:
    if is_adobe_symbol(glyph.font) or not _STAND_IN.fullmatch(glyph.text):
        return False
    if encoding_of(glyph.font):
        return glyph.text not in encoding_of(glyph.font).values()
    unit = _MICRO_UNIT.search(word.text)
    changes_font = any(other.font != glyph.font for other in word.glyphs)
    if unit and unit[0][0] == glyph.text and changes_font:
        return True
    return bool(_SYMBOL_FONT.search(glyph.font)) and not _TEXT_FONT.search(glyph.font)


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
    if quotes:
        message += f": {', '.join(quotes[:QUOTES_IN_A_FLAG])}"
    if len(quotes) > QUOTES_IN_A_FLAG:
        message += f" and {len(quotes) - QUOTES_IN_A_FLAG} more"
    return Flag(alike[0].page, f"{message}.")
