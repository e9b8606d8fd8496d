"""What a Semantic MediaWiki property page declares."""

import html
import math
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from chemwiki.text import page_title

# Not mwparserfromhell: to Semantic MediaWiki an annotation is text, whatever a link may hold.
_ANNOTATION = re.compile(r"\[\[\s*([^\[\]:|]+?)\s*::((?:[^\[\]]|\[[^\[\]]*\])*)\]\]")
_UNPARSED = re.compile(r"<!--.*?(?:-->|\Z)|<(nowiki|pre|includeonly)>.*?</\1>", re.S | re.I)
_REDIRECT = re.compile(r"\s*#REDIRECT\s*\[\[:?([^\]|#]+)", re.I)
_FACTOR = re.compile(r"(\d[\d,]*(?:\.\d*)?(?:[eE][-+]?\d+)?|\.\d+)\s*(.+)")
_PURPOSE = re.compile(r"^\*\s*((?:Denotes|Contains) [^\[\n]+)", re.M)
_MOST_HOPS = 4


@dataclass(frozen=True)
class Property:
    """What a Semantic MediaWiki property page declares."""

    name: str
    type: str = ""
    """In small letters. Empty if the property has no page, or declares none."""
    factors: dict[str, float] = field(default_factory=dict)
    """For each declared spelling, how many of that unit make one main unit."""
    display_unit: str | None = None
    allowed: tuple[str, ...] = ()
    description: str = ""
    never_negative: bool = False
    imported: bool = False
    """Whether it has `Imported from`, whose vocabulary then sets the type. None has a Quantity."""

    def unit_at(self, factor: float) -> str | None:
        """With the factor 1, the unit that a bare number is stored in."""
        return next((u for u, f in self.factors.items() if math.isclose(f, factor)), None)


def read_property(name: str, pages: Mapping[str, str], hops: int = 0) -> Property:
    """A Record is read as its first field, which holds the value."""
    title = page_title(f"Property:{name}")
    name = title.partition(":")[2]
    text = _UNPARSED.sub("", pages.get(title, "")) if hops < _MOST_HOPS else ""
    if redirect := _REDIRECT.match(text):
        return read_property(redirect[1].partition(":")[2], pages, hops + 1)
    said = _annotations(text)
    kind = "".join(said["has type"][:1]).lower().removeprefix("type:")
    if kind == "record":
        first = "".join(said["has fields"][:1]).partition(";")[0].strip()
        return Property(name, "text") if first == "Text" else read_property(first, pages, hops + 1)
    displays = said["display units"] + said["display unit"]
    shown = [unit.strip() for value in displays for unit in value.split(",")]
    described = [*(said["property description"] or said["has property description"])]
    described.sort(key=lambda text: not text.endswith("@en"))
    found = Property(
        name,
        "text" if kind == "string" else kind,
        _factors(said["corresponds to"]),
        next(filter(None, shown), None),
        tuple(dict.fromkeys(filter(None, said["allows value"]))),
        next(iter(described or _PURPOSE.findall(text)), "").removesuffix("@en"),
        "restricted to positive numbers" in text,
        bool(said["imported from"]),
    )
    if kind == "temperature":  # Semantic MediaWiki's own type, which declares nothing.
        return replace(found, type="quantity", factors={"K": 1, "°C": math.nan, "°F": math.nan})
    return found


def _annotations(text: str) -> dict[str, list[str]]:
    said = defaultdict(list)
    for name, value in _ANNOTATION.findall(text):
        said[name.replace("_", " ").lower()].append(html.unescape(value.partition("|")[0]).strip())
    return said


def _factors(declarations: list[str]) -> dict[str, float]:
    """From values such as "0.001 M, Mol"."""
    return {
        spelling.strip(): float(found[1].replace(",", ""))
        for found in filter(None, map(_FACTOR.fullmatch, declarations))
        for spelling in found[2].split(",")
        if spelling.strip()
    }
