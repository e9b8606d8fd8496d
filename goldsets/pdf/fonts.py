"""What names say of a glyph: those of its font and its own.

They are hints. A glyph's shape decides, unless the file lacks the font.
"""

import functools
import re
import unicodedata
from string import ascii_lowercase, digits

from pymupdf import mupdf

from goldsets.pdf.text import UNREADABLE


def _pairs(reported: str, printed: str) -> dict[str, str]:
    return dict(zip(reported, printed, strict=True))


GREEK_KEYS = _pairs(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "αβχδεφγηιϕκλµνoπθρστυϖωξψζABXΔEΦΓHIϑKΛMNOΠΘPΣTYςΩΞΨZ",
)
# Adobe's Symbol encoding, read as Latin-1. Signs that are as likely to be right already (× for
# the dot, µ for "proportional to") are taken at their word, unless they come as private codes.
_SYMBOL = GREEK_KEYS | _pairs("´£³»¹º¸®¬«¥¢²¶ÖåÌÉÞÛ@", "×≤≥≈≠≡÷→←↔∞′″∂√∑⊂⊃⇒⇔≅")
_SYMBOL_CODES = _SYMBOL | _pairs("-×µ·¼\xad¯", "−·∝•…↑↓")
# Publishers' Greek fonts agree with Symbol on these letters. Their others vary.
_PUBLISHERS_GREEK = {letter: GREEK_KEYS[letter] for letter in "abdeghklmnpqrstxzDFGSW"}
# Greek set out in the order of its own alphabet, so that "l" is mu and "m" is nu.
_GREEK_IN_ORDER = _pairs("abcdeghjklmpqrsuvwxDRX", "αβγδεηθκλµνπρστφχψωΔΣΩ")

_FAMILIES = (
    (r"^(PS|MT|Euclid|ITC)?[ -]?Symbol(?!a|s)|^StandardSym", _SYMBOL),
    (r"Adv(PS?(3F4C13|4721B4|3EAA99)|GRTU|Greek)", _PUBLISHERS_GREEK),
    (r"Adv(Pi[12]|PS?7DA6)(?!\d)", {letter: GREEK_KEYS[letter] for letter in "adm"}),
    (r"AdvPSMP1[03]", _GREEK_IN_ORDER),
    (r"AdvTT454a7a89", _pairs("bN", "<>")),
    (r"AdvP0023", {"\\": "–"}),
    (r"AdvPS?44A44B", _pairs("e$", "–·")),
    (r"AdvPS?4C4E74", _pairs("¼þðÞ½", "=+()[")),
    (r"AdvPS?4C4E46", {"ffi": ""}),  # The bar of a root.
    (r"AdvPS?4C4E51", _pairs(":;=", ".,/")),
)
_ONE_SPELLING = _pairs("μ∆\u2126\u212b\u212a‐‑\xad⋅∙", "µΔΩÅK---··") | {"℃": "°C"}
_PRIVATE_SYMBOL_CODES = range(0xF020, 0xF100)
# Adobe's private codes for old-style digits and small capitals.
_PRIVATE_TEXT_CODES = {chr(0xF700 + ord(c)): c.upper() for c in digits + ascii_lowercase}
_SMALL_CAPITALS = _pairs("ᴍɴᴅʟ", "MNDL")

_TEXT_FONT = re.compile(
    r"ital|obli|bold|black|[-.,](B|I|BI|It)\d*(\+|$)|^CM(R|BX|TI|SS)"
    r"|arial|helvet|times|calibri|cambria|courier|nimbus|myriad|palatino|minionpro",
    re.I,
)
_SYMBOL_FONT = re.compile(r"Adv|(?i:sym|greek|math|pi\b|ding)")
_UNLISTED_NAMES = {"equals": "=", "times": "×", "lessorequal": "≤", "greaterorequal": "≥"}


def family_name(font: str) -> str:
    """The name without the tag that marks a subset."""
    return re.sub(r"^[A-Z]{6}\+", "", font)


def is_named_for_text(font: str) -> bool:
    return bool(_TEXT_FONT.search(family_name(font))) and not _encoding(font)


def is_named_for_signs(font: str) -> bool:
    return bool(_SYMBOL_FONT.search(family_name(font))) and not is_named_for_text(font)


def by_font_name(claimed: str, font: str) -> str | None:
    """What a font of this name prints for the claimed text, if that is known."""
    table = _encoding(font)
    if table and len(claimed) == 1 and ord(claimed) in _PRIVATE_SYMBOL_CODES:
        code = chr(ord(claimed) - 0xF000)
        table = _SYMBOL_CODES if table is _SYMBOL else table
        return table.get(code, code if code in "0123456789 !#%&()+,./:;<=>?[]{|}°±" else None)
    if table is _SYMBOL and plain(claimed) != UNREADABLE:
        return table.get(claimed, plain(claimed))
    return table.get(plain(claimed))


def by_glyph_name(name: str) -> str | None:
    """A PDF may map the "fi" ligature to "f", or "=" to nothing, and name them `f_i`, `equals`."""
    name = re.sub(r"(\..*|[Bb]igg?|display|text)$", "", name)
    if name in _UNLISTED_NAMES:
        return _UNLISTED_NAMES[name]
    if re.fullmatch(r"[A-Za-z](_[a-z])+|f[filt]|ff[il]", name):
        return name.replace("_", "")
    # Symbol fonts name their glyphs after letters, or by number, whatever they draw.
    if len(name) < 2 or not name.isalpha():
        return None
    code = mupdf.fz_unicode_from_glyph_name_strict(name)
    return plain(chr(code)) if code and chr(code).isprintable() else None


@functools.cache
def _encoding(font: str) -> dict[str, str]:
    name = family_name(font)
    return next((table for family, table in _FAMILIES if re.search(family, name, re.I)), {})


@functools.lru_cache(4096)
def plain(text: str) -> str:
    """In the reader's one spelling. A code that stands for no character is UNREADABLE."""
    if len(text) != 1:
        return "".join(map(plain, text))
    for table in (_ONE_SPELLING, _PRIVATE_TEXT_CODES, _SMALL_CAPITALS):
        if text in table:
            return table[text]
    category = unicodedata.category(text)
    if text in "\t\r\n" or category.startswith("Z"):
        return " "
    if category == "Cf":
        return ""
    if category.startswith("C"):
        return UNREADABLE
    is_ligature = "\ufb00" <= text <= "\ufb06"
    is_styled_letter = "\U0001d400" <= text <= "\U0001d7ff"
    if is_ligature or is_styled_letter:
        return unicodedata.normalize("NFKC", text).replace("μ", "µ")
    return text
