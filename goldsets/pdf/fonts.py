"""What the characters of symbol fonts stand for, where a PDF reports them as Latin ones."""

import functools
import re
import unicodedata

from goldsets.pdf.text import UNREADABLE


def _pairs(reported: str, printed: str) -> dict[str, str]:
    return dict(zip(reported, printed, strict=True))


_GREEK = _pairs(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "αβχδεφγηιϕκλµνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ",
)
# Adobe's Symbol encoding, read as Latin-1. Signs that are as likely to be right already (× for
# the dot, µ for "proportional to") are taken at their word, unless they come as private codes.
_SYMBOL = _GREEK | _pairs("´£³»¹º¸®¬«¥¢²¶ÖåÌÉÞÛ@", "×≤≥≈≠≡÷→←↔∞′″∂√∑⊂⊃⇒⇔≅")
_SYMBOL_CODES = _SYMBOL | _pairs("-×µ·¼\xad¯", "−·∝•…↑↓")
# Publishers' Greek fonts agree with Symbol on these letters. Their others vary, and are flagged.
_PUBLISHERS_GREEK = {letter: _GREEK[letter] for letter in "abdeghklmnpqrstxzDFGSW"}
# Greek set out in the order of its own alphabet, so that "l" is mu and "m" is nu.
_GREEK_IN_ORDER = _pairs("abcdeghjklmpqrsuvwxDRX", "αβγδεηθκλµνπρστφχψωΔΣΩ")

_FAMILIES = (
    (r"^(PS|MT|Euclid|ITC)?[ -]?Symbol(?!a|s)|^StandardSym", _SYMBOL),
    (r"^Adv(PS?(3F4C13|4721B4|3EAA99)|GRTU|Greek)", _PUBLISHERS_GREEK),
    (r"^Adv(Pi[12]|PS?7DA6)(?!\d)", {letter: _GREEK[letter] for letter in "adm"}),
    (r"^AdvPSMP1[03]", _GREEK_IN_ORDER),
    (r"^AdvTT454a7a89", _pairs("bN", "<>")),
    (r"^AdvP0023", {"\\": "–"}),
    (r"^AdvPS?44A44B", _pairs("e$", "–·")),
    (r"^AdvPS?4C4E74", _pairs("¼þðÞ½", "=+()[")),
    (r"^AdvPS?4C4E51", _pairs(":;=", ".,/")),
)
_ONE_SPELLING = _pairs("μ∆\u2126\u212b\u212a‐‑\xad⋅∙", "µΔΩÅK---··") | {"℃": "°C"}
_PRIVATE_SYMBOL_CODES = range(0xF020, 0xF100)


def family_name(font: str) -> str:
    """The name without the tag that marks a subset."""
    return re.sub(r"^[A-Z]{6}\+", "", font)


@functools.cache
def encoding_of(font: str) -> dict[str, str]:
    """The repairs known for a font. Empty for most."""
    name = family_name(font)
    return next((table for family, table in _FAMILIES if re.search(family, name, re.I)), {})


def is_adobe_symbol(font: str) -> bool:
    """Every character of this font is known, so what is not repaired is right."""
    return encoding_of(font) is _SYMBOL


def repaired(character: str, font: str) -> str:
    """What is printed, or UNREADABLE. It may be several characters, or none."""
    table = encoding_of(font)
    if table and ord(character) in _PRIVATE_SYMBOL_CODES:
        code = chr(ord(character) - 0xF000)
        table = _SYMBOL_CODES if is_adobe_symbol(font) else table
        return table.get(code, code if code in "0123456789 !#%&()+,./:;<=>?[]{|}°±" else UNREADABLE)
    return table.get(character) or _plain(character)


@functools.cache
def _plain(character: str) -> str:
    if character in _ONE_SPELLING:
        return _ONE_SPELLING[character]
    category = unicodedata.category(character)
    if character in "\t\r\n" or category.startswith("Z"):
        return " "
    if category == "Cf":
        return ""
    if category.startswith("C"):
        return UNREADABLE
    is_ligature = "\ufb00" <= character <= "\ufb06"
    is_styled_letter = "\U0001d400" <= character <= "\U0001d7ff"
    if is_ligature or is_styled_letter:
        return unicodedata.normalize("NFKC", character).replace("μ", "µ")
    return character
