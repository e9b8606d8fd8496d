"""What a glyph looks like: its distance from the reference glyphs of each character.

A shape is described as in classic OCR, by the directions of its edges on a coarse grid, which
hardly change with a font's weight. Its size and its height above the line are compared too, since
they alone part o from ° and a small capital from a large one.
"""

import functools
import importlib.util
import string
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pymupdf
from numpy.typing import NDArray
from pymupdf import mupdf

Array = NDArray[np.float32]

GREEK = "αβγδεϵζηθϑκλµνξπρστφϕχψωΓΔΘΛΞΠΣΦΨΩ"
SIGNS = "−–—-+±∓×÷=≠≡<>≤≥⩽⩾≪≫∼≈≃≅∝∞°◦·•′″*†‡§%‰&@#?!/|()[]{}〈〉.,:;→←↔⇌⇄⇒↑↓√∫∂∇⊂⊃∈⊥Å©®■□●○▲△▼▽◆◇★✓"
CHARACTERS = string.ascii_letters + string.digits + GREEK + SIGNS

_MATPLOTLIB_FONTS = (
    "DejaVuSans", "DejaVuSerif", "DejaVuSerif-Italic", "STIXGeneral", "STIXGeneralItalic",
    "STIXGeneralBol", "STIXGeneralBolIta",
)  # fmt: skip
_MUPDF_FONTS = ("helv", "hebo", "heit", "symb")
# Where TeX's fonts, which many typesetters have copied, keep the signs that differ from others'.
_TEX_SIGNS = {
    "cmsy10": {"′": "prime", "◦": "openbullet", "∼": "similar", "∝": "proportional"},
    "cmmi10": {"/": "slash", "γ": "gamma", "ν": "nu", "κ": "kappa", "τ": "tau", "χ": "chi"},
}
_CODES = {"µ": "μ", "〈": "⟨", "〉": "⟩"}

_SIDE, _MARGIN, _GRID, _DIRECTIONS = 28, 2, 5, 8
# What a difference of one em in place or size counts, and the most that all of them may.
_PLACE_WEIGHT, _MOST_FOR_PLACE = 1.2, 0.2
_SMALL_CAPITAL = 0.75
_LOWEST_DESCENDER = -0.5


@dataclass(frozen=True)
class Drawing:
    """A glyph's picture, scaled to fill a square, and the box of its ink in ems, with y upwards."""

    pixels: bytes
    left: float
    bottom: float
    right: float
    top: float


def drawn(font: mupdf.FzFont, glyph: int) -> Drawing | None:
    """None for a glyph without ink."""
    outline = mupdf.fz_outline_glyph(font, glyph, mupdf.FzMatrix())
    if outline.m_internal:
        ink = mupdf.ll_fz_bound_path(outline.m_internal, None, mupdf.fz_identity)
    else:  # A Type 3 font has drawing commands, and no outlines.
        ink = mupdf.fz_bound_glyph(font, glyph, mupdf.FzMatrix())
    width, height = ink.x1 - ink.x0, ink.y1 - ink.y0
    if not (0.005 < width < 10 and 0.005 < height < 10):
        return None
    # Narrow and wide cuts of a letter come out alike, and a dash still stays flat.
    room, longest = _SIDE - 2 * _MARGIN, max(width, height)
    across, up = (room * (side / longest) ** 0.5 / side for side in (width, height))
    x, y = (_SIDE - across * (ink.x0 + ink.x1)) / 2, (_SIDE + up * (ink.y0 + ink.y1)) / 2
    picture = mupdf.fz_new_pixmap(mupdf.FzColorspace(), _SIDE, _SIDE, mupdf.FzSeparations(), 1)
    mupdf.fz_clear_pixmap(picture)
    device = mupdf.fz_new_draw_device(mupdf.FzMatrix(), picture)
    text = mupdf.FzText()
    mupdf.fz_show_glyph(text, font, mupdf.FzMatrix(across, 0, 0, -up, x, y), glyph, 0, 0, 0, 0, 0)
    gray = mupdf.fz_device_gray()
    mupdf.fz_fill_text(device, text, mupdf.FzMatrix(), gray, [0], 1, mupdf.FzColorParams())
    mupdf.fz_close_device(device)
    pixels = bytes(picture.fz_pixmap_samples_memoryview())
    return Drawing(pixels, ink.x0, ink.y0, ink.x1, ink.y1) if any(pixels) else None


def is_blank(font: mupdf.FzFont, glyph: int) -> bool:
    outline = mupdf.fz_outline_glyph(font, glyph, mupdf.FzMatrix())
    if not outline.m_internal:
        return False
    ink = mupdf.ll_fz_bound_path(outline.m_internal, None, mupdf.fz_identity)
    return bool(ink.x1 <= ink.x0)


class Shape:
    """A drawn glyph. A distance is 0 for the same glyph, and about 0.3 for an unlike one."""

    def __init__(self, drawing: Drawing, edges: Array) -> None:
        self.drawing, self._edges = drawing, edges

    def distance(self, character: str, scale: float = 1.0) -> float:
        """From the nearest reference glyph of a character that `has_references`, at that scale."""
        return float(self._distances(_references(character), scale).min())

    def distance_from_small_capital(self, letter: str) -> float:
        return self.distance(letter.upper(), _SMALL_CAPITAL)

    @functools.cached_property
    def distances(self) -> dict[str, float]:
        """From each of CHARACTERS."""
        each = self._distances(_all_references())
        starts = np.cumsum([0, *(len(_references(c).edges) for c in CHARACTERS[:-1])])
        return dict(zip(CHARACTERS, np.minimum.reduceat(each, starts).tolist(), strict=True))

    def _distances(self, references: "_References", scale: float = 1.0) -> Array:
        each: Array = 1 - references.edges @ self._edges
        # The large brackets and roots of a formula hang below their origin, at any size.
        if self.drawing.bottom > _LOWEST_DESCENDER:
            apart = ((scale * references.places - _places([self.drawing])) ** 2).sum(axis=1)
            each += np.minimum(_PLACE_WEIGHT * apart, _MOST_FOR_PLACE)
        return each


def shapes_of(drawings: Sequence[Drawing]) -> list[Shape]:
    return list(map(Shape, drawings, _edges(drawings)))


def has_references(character: str) -> bool:
    return len(character) == 1 and character.isprintable() and len(_references(character).edges) > 0


class _References(NamedTuple):
    """Glyphs whose characters are known."""

    edges: Array
    places: Array


@functools.cache
def _all_references() -> _References:
    return _References(*map(np.concatenate, zip(*map(_references, CHARACTERS), strict=True)))


@functools.cache
def _references(character: str) -> _References:
    code = ord(_CODES.get(character, character))
    fonts = map(_font, _MATPLOTLIB_FONTS + _MUPDF_FONTS)
    glyphs = [(font, mupdf.fz_encode_character(font, code)) for font in fonts]
    glyphs += [
        (_font(name), mupdf.fz_encode_character_by_glyph_name(_font(name), signs[character]))
        for name, signs in _TEX_SIGNS.items()
        if character in signs
    ]
    drawings = [drawing for font, glyph in glyphs if glyph and (drawing := drawn(font, glyph))]
    return _References(_edges(drawings), _places(drawings))


@functools.cache
def _font(name: str) -> mupdf.FzFont:
    if name in _MUPDF_FONTS:
        return pymupdf.Font(name).this
    # Importing matplotlib would take longer than reading a page.
    package = importlib.util.find_spec("matplotlib")
    assert package and package.origin
    path = Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / f"{name}.ttf"
    return pymupdf.Font(fontbuffer=path.read_bytes()).this


def _places(drawings: Iterable[Drawing]) -> Array:
    """A width counts for less than a height: it varies more between fonts."""
    rows = [(d.bottom, d.top, (d.right - d.left) / 2) for d in drawings]
    return np.array(rows, np.float32).reshape(-1, 3)


def _edges(drawings: Sequence[Drawing]) -> Array:
    """For each drawing a unit vector: how much edge of each direction lies in each grid cell."""
    pixels = np.frombuffer(b"".join(drawing.pixels for drawing in drawings), np.uint8)
    ink = np.pad(pixels.reshape(-1, _SIDE, _SIDE).astype(np.float32), ((0, 0), (1, 1), (1, 1)))
    across, down = ink[:, :, 2:] - ink[:, :, :-2], ink[:, 2:] - ink[:, :-2]
    across = across[:, :-2] + 2 * across[:, 1:-1] + across[:, 2:]
    down = down[:, :, :-2] + 2 * down[:, :, 1:-1] + down[:, :, 2:]
    # An edge counts for the two directions beside its own.
    least = np.hypot(across, down) * np.float32(np.cos(2 * np.pi / _DIRECTIONS))
    centres = np.linspace(_MARGIN + 1.5, _SIDE - _MARGIN - 2.5, _GRID)
    cells = np.exp(-(((np.arange(_SIDE) - centres[:, None]) / 3.5) ** 2)).astype(np.float32)
    angles = np.arange(_DIRECTIONS, dtype=np.float32) * np.float32(2 * np.pi / _DIRECTIONS)
    planes = [
        cells @ np.maximum(across * np.cos(angle) + down * np.sin(angle) - least, 0) @ cells.T
        for angle in angles
    ]
    edges = np.sqrt(np.stack(planes, axis=1).reshape(len(drawings), _DIRECTIONS * _GRID**2))
    unit: Array = edges / np.maximum(np.linalg.norm(edges, axis=1, keepdims=True), 1e-6)
    return unit
