"""What a page prints, at the places where its text claims something else."""

from collections import defaultdict
from dataclasses import dataclass, field
from math import hypot
from typing import NamedTuple

import pymupdf

from goldsets.pdf.identify import FontReader, Key, is_mark
from goldsets.pdf.shapes import drawn
from goldsets.pdf.shown import Font, Run, shown_runs
from goldsets.pdf.text import UNREADABLE

# Molar, normal, and the prefixes of D-glucose and L-alanine.
_SMALL_CAPITALS = frozenset("mndl")
_SMALL_CAPITAL_LEAD = 0.03
# Fewer glyphs than this say nothing about a page's whole text layer.
_GLYPHS_OF_A_PAGE = 20


class Repair(NamedTuple):
    """What one glyph prints."""

    text: str
    length: int
    """The number of characters that the page's text has for it."""


class Mark(NamedTuple):
    """A combining mark, with the two ends of its ink on its baseline."""

    text: str
    start: tuple[float, float]
    end: tuple[float, float]
    size: float


@dataclass
class PageRepairs:
    """The repairs of one page, and its marks, which MuPDF's text puts after whatever came last."""

    marks: list[Mark] = field(default_factory=list)
    by_character: dict[str, dict[tuple[float, float], Repair]] = field(default_factory=dict)

    def add(self, claimed: str, x: float, y: float, text: str) -> None:
        places = self.by_character.setdefault(claimed[0], {})
        # MuPDF calculates with fewer digits, so a place may round either way.
        for dx, dy in ((-0.01, -0.01), (-0.01, 0.01), (0.01, -0.01), (0.01, 0.01)):
            places[round(x + dx, 1), round(y + dy, 1)] = Repair(text, len(claimed))

    def at(self, character: str, x: float, y: float) -> Repair | None:
        places = self.by_character.get(character)
        return places.get((round(x, 1), round(y, 1))) if places else None


class GlyphReader:
    """The reader of one document's glyphs. Each is looked at once."""

    def __init__(self) -> None:
        self._fonts: dict[int, Font] = {}
        self._readers: dict[Font, FontReader] = {}

    def repairs(self, page: pymupdf.Page) -> PageRepairs:
        runs = shown_runs(page, self._fonts)
        used: dict[Font, set[Key]] = defaultdict(set)
        for run in runs:
            used[run.font].update(glyph[:2] for glyph in run.glyphs)
        repairs = PageRepairs()
        unusual: dict[Font, set[Key]] = {}
        for font, keys in used.items():
            reader = self._readers.setdefault(font, FontReader(font))
            reader.see(sorted(keys))
            unusual[font] = {
                key
                for key in keys
                if key in reader.repairs or is_mark(key[1]) or _is_small_capital(key, reader)
            }
        found = []
        for run in runs:
            # A browser makes a small capital of a capital, and has the text say the small letter.
            if len(run.glyphs) == 1 and (capital := run.glyphs[0][1]).lower() in _SMALL_CAPITALS:
                repairs.add(capital.lower(), *run.on_page(*run.glyphs[0][2:]), capital)
            reader, keys = self._readers[run.font], unusual[run.font]
            for index, (number, claimed, x, y) in enumerate(run.glyphs if keys else ()):
                if (key := (number, claimed)) not in keys:
                    continue
                if is_mark(claimed):
                    repairs.marks += _mark(run, index)
                elif key in reader.repairs:
                    found.append((claimed, run.on_page(x, y), reader.repairs[key]))
                elif not _is_in_small_capitals(run, index, reader):
                    found.append((claimed, run.on_page(x, y), claimed.upper()))
        # Shapes cannot tell l from I and 1. OCR, which knows words, reads a whole page better.
        glyphs = sum(len(run.glyphs) for run in runs)
        is_garbled = 2 * len(found) > glyphs >= _GLYPHS_OF_A_PAGE
        for claimed, place, text in found:
            repairs.add(claimed, *place, UNREADABLE if is_garbled and text.strip() else text)
        return repairs


def _is_small_capital(key: Key, reader: FontReader) -> bool:
    return key[1] in _SMALL_CAPITALS and reader.small_capital_lead(key) > _SMALL_CAPITAL_LEAD


def _is_in_small_capitals(run: Run, index: int, reader: FontReader) -> bool:
    """Whether it is part of a word that is set so, such as a heading or an author's name."""
    neighbours = run.glyphs[max(index - 1, 0) : index] + run.glyphs[index + 1 : index + 2]
    return any(reader.small_capital_lead(glyph[:2]) > -_SMALL_CAPITAL_LEAD for glyph in neighbours)


def _mark(run: Run, index: int) -> list[Mark]:
    number, claimed, x, y = run.glyphs[index]
    if not (ink := drawn(run.font.face, number)):
        return []
    (x0, y0), (x1, y1) = run.on_page(x, y), run.on_page(x, y, 1)
    ends = run.on_page(x, y, ink.left), run.on_page(x, y, ink.right)
    return [Mark(claimed, *ends, hypot(x1 - x0, y1 - y0))]
