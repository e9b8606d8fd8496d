"""Which character each glyph of a font prints.

A PDF claims a character for every glyph, and typesetters' fonts for signs claim wrong ones: "m"
for µ, "9" for ×. So each glyph is compared with reference glyphs. The claim, the names and the
font's other glyphs count as bonuses on those distances. Without a clear winner it is UNREADABLE.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from pymupdf import mupdf

from goldsets.pdf import fonts
from goldsets.pdf.shapes import Shape, drawn, has_references, is_blank, shapes_of
from goldsets.pdf.shown import Font
from goldsets.pdf.text import UNREADABLE

Key = tuple[int, str]
"""A glyph's number in its font, and the text that is claimed for it."""

# Distances. A glyph is about 0.02 from its own character in another font.
_SAME = 0.04
_CLOSE = 0.09
_POSSIBLE = 0.2
_UNLIKE = 0.3
_CLEAR_LEAD = 0.02

# Bonuses.
_FOR_CLAIM = 0.05
_FOR_LIKELY_CLAIM = 0.12
_FOR_NAME = 0.08
_FOR_CONTEXT = 0.03

# A font with this many letters and digits that look as claimed is one for text.
_LETTERS_OF_TEXT = 8
# These mean the same, so that a tie between them is none.
_ALIKE = ("−–—-", "°◦˚º", "εϵɛ", "φϕ", "θϑ", "Δ△", "Σ∑", "≤⩽", "≥⩾", "∼~", "·•", "⇌⇄", "′'’", "*⁎∗")
_MEANING = {character: group[0] for group in _ALIKE for character in group}
_USUAL_SPELLING = str.maketrans("–ϵϕϑ⩽⩾", "−εφθ≤≥")
_RARE = frozenset("ΛΞΘΠϑ|∓⊥∂∇△")
# What fonts for signs claim in place of them.
_STAND_IN = re.compile(r"[A-Za-z0-9\\$@#^&?!,.;:\[\]{}¼½þðÞ´£]")


@dataclass
class _Seen:
    """A glyph, with all that speaks for one character or another."""

    claim: str
    """In plain spelling."""
    hint: str | None
    """What its name or its font's says, if not the same as the claim."""
    shape: Shape | None = None

    @cached_property
    def claim_distance(self) -> float:
        """A letter may be printed in the other case, or as a small capital."""
        if not self.shape or not self.is_comparable:
            return 1.0
        distance = self.shape.distance(self.claim)
        if distance <= _SAME or not (_is_latin(self.claim) and self.claim.isalpha()):
            return distance
        small = self.shape.distance_from_small_capital(self.claim)
        return min(distance, small, self.shape.distance(self.claim.swapcase()))

    @cached_property
    def is_comparable(self) -> bool:
        return self.claim != UNREADABLE and has_references(self.claim)

    @cached_property
    def is_as_claimed(self) -> bool:
        return self.claim_distance <= _SAME and not self.hint

    @cached_property
    def nearest(self) -> tuple[float, str]:
        assert self.shape
        return min((distance, character) for character, distance in self.shape.distances.items())

    @cached_property
    def belies_claim(self) -> bool:
        if not self.shape or not self.is_comparable or self.claim_distance < _POSSIBLE:
            return False
        return self.nearest[0] <= _CLOSE


class FontReader:
    """The characters of one font's glyphs, judged by all of them that have been seen."""

    def __init__(self, font: Font) -> None:
        self._font = font
        self._seen: dict[Key, _Seen] = {}
        self.repairs: dict[Key, str] = {}
        """What is printed, for the glyphs that are not as claimed."""

    def see(self, keys: Iterable[Key]) -> None:
        if not (new := {key: self._named(*key) for key in keys if key not in self._seen}):
            return
        self._seen |= new
        drawings = {
            key: drawing
            for key, glyph in new.items()
            if self._has_looks(key[0], glyph) and (drawing := drawn(self._font.face, key[0]))
        }
        for key, shape in zip(drawings, shapes_of(list(drawings.values())), strict=True):
            new[key].shape = shape
        context = _Context.of(self._font.name, [g for g in self._seen.values() if g.shape])
        printed = {
            key: _identified(glyph, context) if glyph.shape else self._unseen(key[0], glyph)
            for key, glyph in self._seen.items()
        }
        self.repairs = {key: text for key, text in printed.items() if text != fonts.plain(key[1])}

    def small_capital_lead(self, key: Key) -> float:
        """How much more a lower-case letter looks like its small capital than like itself."""
        glyph = self._seen[key]
        if not (glyph.shape and _is_latin(glyph.claim) and glyph.claim.islower()):
            return -1.0
        small = glyph.shape.distance_from_small_capital(glyph.claim)
        return glyph.shape.distance(glyph.claim) - small if small < _POSSIBLE else -1.0

    def _named(self, number: int, claimed: str) -> _Seen:
        claim, hint = fonts.plain(claimed), fonts.by_font_name(claimed, self._font.name)
        if re.fullmatch(r"(\d)\1", claimed):
            claim = claim[0]  # No glyph prints a digit twice, but "88" is claimed for °.
        if hint is None and not self._font.is_substitute:
            if number and not claim.strip() and drawn(self._font.face, number):
                claim = UNREADABLE  # Its code happens to be that of a space or a tab.
            named = fonts.by_glyph_name(mupdf.fz_get_glyph_name2(self._font.face, number)) or ""
            is_cut_ligature = len(named) > len(claim) > 0 and named.startswith(claim)
            if named.strip() and (is_cut_ligature or claim == UNREADABLE):
                hint = named
        return _Seen(claim, None if hint == claim else hint)

    def _has_looks(self, number: int, glyph: _Seen) -> bool:
        if self._font.is_substitute or not number or is_mark(glyph.claim):
            return False
        if glyph.hint is not None:
            return has_references(glyph.hint)
        return glyph.claim == UNREADABLE or glyph.is_comparable

    def _unseen(self, number: int, glyph: _Seen) -> str:
        """For a glyph that cannot be looked at."""
        if glyph.hint is not None:
            return glyph.hint
        name = self._font.name
        if not self._font.is_substitute:
            is_space = glyph.claim == UNREADABLE and number and is_blank(self._font.face, number)
            return " " if is_space else glyph.claim
        is_known = fonts.by_font_name(glyph.claim, name) is not None
        if is_known or fonts.is_named_for_text(name) or len(self._seen) >= _LETTERS_OF_TEXT:
            return glyph.claim
        may_be_sign = fonts.is_named_for_signs(name) and _STAND_IN.fullmatch(glyph.claim)
        may_be_micro = glyph.claim in ("m", "l") and len(self._seen) == 1
        return UNREADABLE if may_be_sign or may_be_micro else glyph.claim


@dataclass(frozen=True)
class _Context:
    """What a font's name and its glyphs together say of each of them."""

    is_for_text: bool
    is_for_signs: bool
    is_belied: bool
    is_latin: bool
    """Its glyphs that are not as claimed look mostly like Latin letters and digits."""

    @classmethod
    def of(cls, name: str, glyphs: list[_Seen]) -> "_Context":
        letters = [glyph for glyph in glyphs if _is_latin(glyph.claim)]
        sound = sum(glyph.claim_distance <= _CLOSE for glyph in letters)
        if sound >= max(_LETTERS_OF_TEXT, 0.7 * len(letters)):
            return cls(is_for_text=True, is_for_signs=False, is_belied=False, is_latin=False)
        odd = [glyph for glyph in glyphs if glyph.belies_claim or glyph.claim == UNREADABLE]
        is_belied = 4 * sum(glyph.belies_claim for glyph in glyphs) > len(glyphs)
        return cls(
            is_for_text=fonts.is_named_for_text(name) and not is_belied,
            is_for_signs=is_belied or fonts.is_named_for_signs(name),
            is_belied=is_belied,
            is_latin=2 * sum(_is_latin(glyph.nearest[1]) for glyph in odd) > len(odd) > 2,
        )


def _identified(glyph: _Seen, font: _Context) -> str:
    if glyph.is_as_claimed and not font.is_belied:
        return glyph.claim
    if font.is_for_text and glyph.is_comparable:
        # Its odd glyphs are mostly old-style digits and swashes, so it takes two signs of a fault.
        if not glyph.belies_claim:
            return glyph.claim
        distance, nearest = glyph.nearest
        if (distance <= _SAME) + (glyph.claim_distance > _UNLIKE) + (not _is_latin(nearest)) < 2:
            return glyph.claim
    assert glyph.shape
    distances = glyph.shape.distances | {glyph.claim: glyph.claim_distance}
    if glyph.hint:
        distances[glyph.hint] = glyph.shape.distance(glyph.hint)
    scores = {c: distance - _bonus(c, glyph, font) for c, distance in distances.items()}
    best, *others = sorted(scores, key=scores.__getitem__)
    rival = next(c for c in others if _meaning(c) != _meaning(best))
    is_clear = scores[rival] - scores[best] >= _CLEAR_LEAD
    if _meaning(best) == _meaning(glyph.claim):
        is_sure = distances[best] <= (_POSSIBLE if is_clear else _SAME)
        return glyph.claim if is_sure or not font.is_for_signs else UNREADABLE
    if best == glyph.hint:
        return best if is_clear and distances[best] <= _POSSIBLE else UNREADABLE
    if is_clear and distances[best] <= _CLOSE:
        return best.translate(_USUAL_SPELLING)
    # An ornate letter is a little like many characters.
    is_ornate = distances[best] > _CLOSE and glyph.claim_distance - distances[best] < _CLOSE
    return glyph.claim if is_ornate and not font.is_for_signs else UNREADABLE


def _bonus(character: str, glyph: _Seen, font: _Context) -> float:
    if character == glyph.hint:
        return _FOR_NAME
    if character == glyph.claim:
        # Nobody maps a glyph to a Greek letter or a mathematical sign by accident.
        if character > "\u02ff":
            return _FOR_LIKELY_CLAIM
        return 0.0 if font.is_belied or glyph.hint else _FOR_CLAIM
    if not font.is_latin and character == fonts.GREEK_KEYS.get(glyph.claim):
        return _FOR_CONTEXT
    is_out_of_place = _is_latin(character) != (font.is_latin or font.is_for_text)
    return -_FOR_CONTEXT * (is_out_of_place + (character in _RARE))


def _meaning(character: str) -> str:
    return _MEANING.get(character, character)


def _is_latin(text: str) -> bool:
    return len(text) == 1 and text.isascii() and text.isalnum()


def is_mark(text: str) -> bool:
    """Whether it is an accent or a stroke that combines with another character."""
    return len(text) == 1 and unicodedata.category(text) == "Mn"
