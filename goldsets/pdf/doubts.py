"""Finding what could not be repaired, and telling it in a few flags."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from goldsets.pdf.fonts import encoding_of
from goldsets.pdf.text import UNREADABLE, Flag
from goldsets.pdf.words import Line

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


class Doubt(NamedTuple):
    page: int
    problem: str
    quote: str = ""


def unreadable_glyphs(pages: Sequence[str]) -> Iterator[Doubt]:
    for number, text in enumerate(pages, 1):
        for match in re.finditer(f"{UNREADABLE}[{UNREADABLE}\\s]*", text):
            problem = f"Characters that the PDF does not identify are written as {UNREADABLE}"
            yield Doubt(number, problem, _quote(text, match.start()))


def suspect_letters(pages: Sequence[Sequence[Line]]) -> Iterator[Doubt]:
    """Letters from an unknown font that never spells a word: they may be Greek, or signs."""
    spelling = {
        font
        for lines in pages
        for line in lines
        for word in line.words
        for font, run in groupby(word.glyphs, key=lambda glyph: glyph.font)
        if re.search(r"[A-Za-z]{3}|\d\.?\d", "".join(glyph.text for glyph in run))
    }
    for number, lines in enumerate(pages, 1):
        for line in lines:
            text = " ".join(word.text for word in line.words)
            start = 0
            for word in line.words:
                for glyph in word.glyphs:
                    if glyph.font not in spelling and _is_suspect(
                        glyph.text, glyph.font, word.text
                    ):
                        problem = f"The font {glyph.font} may print Greek letters or signs"
                        yield Doubt(
                            number, f"{problem} where the text has others", _quote(text, start)
                        )
                    start += len(glyph.text)
                start += 1


def _is_suspect(character: str, font: str, word: str) -> bool:
    if not re.fullmatch(r"[A-Za-z0-9\\$@#^¼½þðÞ´£]", character) or _TEXT_FONT.search(font):
        return False
    if encoding_of(font):
        return not character.isdigit()
    is_prefix = character in "ml" and re.search(rf"(?<![a-z]){character}(M|[mLlgsAVW]|mol)\b", word)
    return bool(is_prefix or _SYMBOL_FONT.search(font))


def _quote(text: str, position: int) -> str:
    return " ".join(text[max(0, position - 18) : position + 18].split())


def grouped(doubts: Iterable[Doubt]) -> tuple[Flag, ...]:
    by_problem: dict[str, list[Doubt]] = defaultdict(list)
    for doubt in sorted(doubts, key=lambda doubt: doubt.page):
        by_problem[doubt.problem].append(doubt)
    flags = []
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
