"""Finds the numeric columns that a text names: by name, in words, or as a group."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from topics.profile import Column

_SPELT_OUT = {
    "conc": "concentration", "cat": "catalyst", "photocatalyst": "catalyst",
    "ps": "photosensitizer", "photosensitiser": "photosensitizer", "sensitizer": "photosensitizer",
    "irr": "irradiation", "illumination": "irradiation", "temp": "temperature", "t": "temperature",
    "max": "maximum", "maxima": "maximum", "tof": "turnover frequency", "ton": "turnover number",
    "duration": "time", "binding": "association", "δg": "deltag", "gibb": "free",
    "irradiance": "light intensity", "φ": "quantum yield", "fe": "faradaic efficiency",
    "tofmax": "turnover frequency",
}  # fmt: skip
_PREPOSITIONS = ("of", "for", "at", "in", "or", "that", "with", "against", "vs")
_SMALL_WORDS = {*_PREPOSITIONS, "the", "and", "its", "x", "reaction", "value"}
_WORD = re.compile(r"(?<![^\W_])(?!(?<=\w')s\b)[^\W_]+")
_GLUE = re.compile(r"(?:'s|\.|,)?[ _/&-]*(?:(?:of|for|at|and|the)[ _])*")
_WILDCARD = re.compile(r"_*\*|_+(?:X\b|<\w+>)")
_CONJUNCT = re.compile(r"(?!and\b)\b\w(?:(?! and\b)[^,/&])*")


@dataclass(frozen=True)
class Mention:
    """A stretch of text that names columns."""

    start: int
    end: int
    columns: tuple[Column, ...]
    is_group: bool
    """As "concentrations" is, which names none of its columns."""


class Vocabulary:
    """The words that a topic's names and descriptions call its columns by."""

    def __init__(self, columns: tuple[Column, ...]) -> None:
        self.columns = columns
        self.units = sorted({column.reply_unit for column in columns if column.reply_unit})
        self._words: dict[Column, set[str]] = {}
        self._heads: dict[Column, set[str]] = {}
        for column in (column for column in columns if column.numeric):
            texts = [column.name.partition("__")[0], column.description, column.wiki_property or ""]
            # What is said of e-D helps to find e-D conc.
            more = [c.description for c in columns if column.name.startswith(f"{c.name} ")]
            self._words[column] = set(_words(" ".join([column.name, *texts, *more])))
            self._heads[column] = {head for text in texts for head in _head(text)}
        self._known = set().union(*self._words.values())
        self._by_name: dict[object, list[Column]] = {}
        for column in columns:
            for key in _keys(column.name):
                self._by_name.setdefault(key, []).append(column)

    def mentions(self, text: str) -> Iterator[Mention]:
        runs: list[list[int]] = []
        for word in _WORD.finditer(text):
            if (words := _words(word[0])) and self._known.issuperset(words):
                if not (runs and _GLUE.fullmatch(text, runs[-1][1], word.start())):
                    if words == ("all",):  # A word of Φ all, and of "all concentrations".
                        continue
                    runs.append([word.start(), 0])
                runs[-1][1] = (_WILDCARD.match(text, word.end()) or word).end()
        for start, end in runs:
            if whole := self._mention(text, start, end):
                yield whole
            else:
                parts = _CONJUNCT.finditer(text, start, end)
                yield from filter(None, (self._mention(text, *part.span()) for part in parts))

    def meant_by(self, name: str) -> Column | None:
        """The one column that a header's cell, such as `cat` or `TON CO`, stands for."""
        found = self._named(name) or self._described(set(_words(name)))
        return found[0] if len(found) == 1 else None

    def _mention(self, text: str, start: int, end: int) -> Mention | None:
        """In "host and guest conc", the part without a head takes that of the other."""
        parts = [part for part in _CONJUNCT.findall(text, start, end) if _words(part)]
        own = [
            [c for c in self._named(part) if c.numeric] or self._described(set(_words(part)))
            for part in parts
        ]
        lent = [c for columns in own for c in columns]
        heads = {head for c in lent for head in self._heads[c]} & set(_words(text[start:end]))
        found = [
            c or self._described({*_words(p), *heads}) for p, c in zip(parts, own, strict=True)
        ]
        if not found or not all(found):
            return None
        columns = tuple(dict.fromkeys(column for each in found for column in each))
        return Mention(start, end, columns, len(columns) > len(parts))

    def _named(self, name: str) -> list[Column]:
        return next(filter(None, map(self._by_name.get, _keys(name))), [])

    def _described(self, words: set[str]) -> list[Column]:
        if words == {"number"}:
            return []
        return [c for c, own in self._words.items() if words <= own and words & self._heads[c]]


@lru_cache(maxsize=16)
def vocabulary_of(columns: tuple[Column, ...]) -> Vocabulary:
    return Vocabulary(columns)


@lru_cache(maxsize=16384)
def _words(text: str) -> tuple[str, ...]:
    """In small letters, singular and spelt out."""
    words = (re.sub(r"(?<=..[^sui])s$", "", re.sub("ies$", "y", w)) for w in _WORD.findall(text))
    spelt = " ".join(_SPELT_OUT.get(word, word) for word in map(str.lower, words))
    return tuple(word for word in spelt.split() if word not in _SMALL_WORDS)


def _head(phrase: str) -> tuple[str, ...]:
    """The noun that a phrase is about: the first in "concentration of the catalyst"."""
    return _words(re.split(rf"\(|[ _](?:{'|'.join(_PREPOSITIONS)})[ _]", phrase)[0])[-1:]


def _keys(name: str) -> tuple[object, ...]:
    return re.sub(r"[\W_]", "", name.casefold()), frozenset(_words(name)) or name
