"""The column that a foreign header may mean. Following a guess never changes a value's meaning.

So every word must be accounted for, on both sides: "Ka error" is not ka, and "Yield" is no
quantum yield.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from rapidfuzz.distance import OSA

from goldsets.headings import UNSTATED, as_unit, split_factor, split_unit, unit_within
from goldsets.rows import bare_amount
from goldsets.sheets.grid import is_number
from topics.profile import Column, Profile
from topics.typography import plain

_SYNONYMS = {
    "concentration": "conc concn konzentration",
    "temperature": "temp temperatur",
    "host": "receptor macrocycle wirt",
    "guest": "ligand gast",
    "catalyst": "cat katalysator",
    "photosensitizer": "photosensitiser sensitizer sensitiser",
    "technique": "method methode",
    "association": "binding stability",
    "ka": "kass kassoc",
    "kd": "kdiss",
    "log": "lg logarithm",
    "ratio": "stoichiometry",
    "irradiation": "irr illumination",
    "wavelength": "λ lambda",
    "excitation": "exc ex",
    "delta g": "dg deltag",
    "turnover number": "ton",
    "turnover frequency": "tof",
    "quantum yield": "qy φ",
}
_MEANINGS = {word: meant for meant, words in _SYNONYMS.items() for word in words.split()}
_FILLER = {
    *("the", "of", "for", "in", "with", "or", "its", "that", "0", "o", "name", "value"),
    *("exp", "expt", "experimental", "measured", "standard", "used", "molecule", "compound"),
    *("sacrificial", "decadic"),
}
_SAYS_LOGARITHM = "log"
_OPERATOR = re.compile(r"[|/%#+=<>]|\W-|(?i:delta|[Δ∆])\W*(?i:delta|[Δ∆])")  # |ΔG|, Ka/Kd, ΔΔG
_LONG_WORD = 6


def guess_columns(
    cells: Mapping[str, Sequence[str]], profile: Profile, taken: set[str], *, needs_units: bool
) -> dict[str, str | None]:
    """For each header with its cells. No column is guessed for two headers, or if it is taken."""
    best = {header: _best(header, texts, profile) for header, texts in cells.items()}
    guesses: dict[str, str | None] = dict.fromkeys(cells)
    for header, found in best.items():
        if not found or found[1].name in taken:
            continue
        (likeness, column), name = found, split_unit(header)[0]
        # One header stands under several units where a column gives each row's.
        rivals = (b for other, b in best.items() if b and split_unit(other)[0] != name)
        if not any(rival == column and score >= likeness for score, rival in rivals):
            is_stated = not column.unit or unit_within(split_factor(header)[0], column)
            lacks_unit = needs_units and not is_stated and any(map(bare_amount, cells[header]))
            guesses[header] = f"{column.name} [{UNSTATED}]" if lacks_unit else column.name
    return guesses


def likeness(header: str, column: Column) -> int:
    """The number of words in the column's name or description, if the header has them all.

    It is 0 if the header says anything that the column does not.
    """
    text = split_factor(header)[0]
    if found := unit_within(text, column):
        text = found[1]
    name, described = _words(column.name), _words(column.description)
    stem, unit = split_unit(text)
    if _SAYS_LOGARITHM in name and unit and plain(unit).replace("^", "") == "M-1":
        text = stem
    text = re.sub(r"^\[([^\[\]]+)\]", r"\1 concentration ", text)  # [host]
    if column.family in ("temperature", "time") and found:
        text = re.sub("^T$" if column.family == "temperature" else "^t$", column.family, text)
    if column.family == "association" and found:
        text = re.sub("^K$", "ka", text)
    if column.family == "concentration" and found:
        text = re.sub(r"^c\b", "concentration", text)
        text += " concentration" if "concentration" in name else ""
    known = {*name, *described}
    words = [_corrected(word, known) for word in _words(text)]
    if not words or not known.issuperset(words):
        return 0
    if (_SAYS_LOGARITHM in name) != (_SAYS_LOGARITHM in words):
        return 0
    if column.kind == "ratio":  # host:guest is not guest:host.
        parts = [word for word in words if word in name[:-1]]
        return int(parts == name[:-1] or words == ["ratio"])
    if _OPERATOR.search(plain(text)):
        return 0
    return max((len(each) for each in (name, described) if {*each} <= {*words}), default=0)


def resembles_a_column(header: str, profile: Profile) -> bool:
    return any(likeness(header, column) for column in profile.columns)


def _best(header: str, cells: Sequence[str], profile: Profile) -> tuple[int, Column] | None:
    scored = [(likeness(header, c), c) for c in profile.columns if _holds(c, header, cells)]
    first, second, *_ = [*sorted(scored, key=lambda each: -each[0]), None, None]
    if not first or not first[0] or (second and second[0] == first[0]):
        return None
    return first


def _holds(column: Column, header: str, cells: Sequence[str]) -> bool:
    """Whether the cells are of the column's kind."""
    if column.kind == "ratio" and not {*_words(column.name)} <= {*_words(header)}:
        return all(cell == "1:1" for cell in cells)  # Any other depends on the order.
    if column.numeric:
        return any(map(is_number, cells))
    return not as_unit(split_unit(header)[1] or "") and not plain(header).startswith("-")


@lru_cache(maxsize=4096)
def _words(text: str) -> list[str]:
    spaced = re.sub("[Δ∆]", " delta ", plain(text))
    spaced = re.sub(r"(?i)gibbs(?: free)?(?: energy)?|free energy", "delta G", spaced)
    spaced = re.sub(r"(?i)\b(log|lg)_?(?:10)?|(λ)", r" \1\2 ", spaced.replace("_", " "))
    spaced = re.sub(r"\b(G)(?=[0o]\b)|\b(K) (?=[ad]\b)", lambda m: m[2] or "G ", spaced)
    words = re.findall(r"[^\W_]+", spaced.casefold())
    meant = (each for word in words for each in _MEANINGS.get(word, word).split())
    return [word for word in meant if word not in _FILLER]


def _corrected(word: str, known: set[str]) -> str:
    """A long word may have one slip. "Dissociation" is two from "association"."""
    if word in known or len(word) < _LONG_WORD or any(map(str.isdigit, word)):
        return word
    return next((each for each in sorted(known) if OSA.distance(word, each) == 1), word)
