"""Puts the wiki's layer among the others, and says where layers disagree."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from topics.layers import BUILT_IN, WIKI, Layer
from topics.profile import BOOKKEEPING, Column, loose_name
from topics.units import unit_or_opaque

# What the wiki stores is a fact, of which a built-in profile holds only a copy.
_FACTS: dict[str, Any] = {
    "wiki_unit": None,
    "wiki_accepts": None,
    "allowed": (),
    "placeholders": (),
    "ends_import": False,
}
# Of these, it lists only what cannot be inferred, so a difference is no disagreement.
_DETAILS: dict[str, Any] = {"wiki_type": None, "wiki_factors": ()}
_WORDS = {
    "wiki_unit": "the stored unit",
    "wiki_accepts": "the accepted units",
    "allowed": "the allowed values",
    "placeholders": "the placeholder values",
    "ends_import": "whether text in it ends the import",
    "kind": "the kind",
}


def with_wiki(wiki: Layer, layers: Sequence[Layer]) -> list[Layer]:
    """The wiki's layer is the weakest, except that it corrects a built-in copy of its facts."""
    builtin = [layer for layer in layers if layer.source == BUILT_IN]
    own = [layer for layer in layers if layer.source != BUILT_IN]
    facts = [_corrections(wiki, layer) for layer in builtin]
    contradictions = tuple(w for layer in own for w in _contradictions(wiki, layer))
    return [replace(wiki, warnings=contradictions), *builtin, *facts, *own]


def unit_notes(column: Column, sources: dict[str, str]) -> Iterator[str]:
    """Gold in another unit than the wiki's is allowed, but a curator should know."""
    given, stored = sources.get("unit"), sources.get("wiki_unit")
    if given != stored and not _same("wiki_unit", column.unit, column.reply_unit, column.family):
        yield (
            f"{column.name}: gold is in {column.unit} ({given}), but the wiki stores "
            f"{column.wiki_unit} ({stored}). Prompts ask for the latter."
        )


def _corrections(wiki: Layer, builtin: Layer) -> Layer:
    fields = [name for name in builtin.fields if name in wiki.fields]
    columns: dict[str, dict[str, Any]] = {name: {} for name in fields}
    warnings, counts = [], defaultdict(list)
    for name, corrected in columns.items():
        copy, found = builtin.columns.get(name, {}), dict(wiki.columns[name])
        family, unit = copy.get("family"), found.get("wiki_unit")
        if copy.get("kind") == "number" and unit in copy.get("wiki_accepts", ()):
            counts[unit].append(name)  # The profile knows the declaration, and departs from it.
            found["wiki_unit"] = unit = None
        corrected |= {key: found.get(key, default) for key, default in _DETAILS.items()}
        for key in (key for key in _FACTS if key in copy or key in found):
            value, copied = found.get(key, _FACTS[key]), copy.get(key, _FACTS[key])
            agree = _same(key, value, copied, family)
            corrected[key] = copied if agree else value
            if not agree:
                warnings.append(f"{_difference(name, key, value, copied, builtin)} The wiki wins.")
        if (
            unit
            and len({unit_or_opaque(u, family).dimension for u in (unit, copy.get("unit", ""))}) > 1
        ):
            corrected |= {"unit": unit, "family": found.get("family")}
    if added := [name for name in wiki.fields if name not in fields]:
        warnings.append(f"The wiki stores {', '.join(added)}, which the built-in profile lacks.")
    if gone := [name for name in builtin.fields if name not in fields]:
        warnings.append(f"The wiki does not store the built-in {', '.join(gone)}: left out.")
    notes = tuple(
        f"The wiki declares {unit} for what the built-in profile reads as plain numbers: "
        f"{', '.join(names)}."
        for unit, names in counts.items()
    )
    return Layer(WIKI, (*fields, *added), columns, {}, tuple(warnings), wiki.parameters, notes)


def _contradictions(wiki: Layer, layer: Layer) -> Iterator[str]:
    for name in layer.fields:
        if name not in wiki.fields and name not in BOOKKEEPING:
            yield f"{layer.source} lists {name}, which the wiki does not store."
    by_loose_name = {loose_name(name): column for name, column in wiki.columns.items()}
    for name, stated in layer.columns.items():
        found = by_loose_name.get(loose_name(name), {})
        for key in (key for key in _WORDS if key in stated and key in found):
            if not _same(key, found[key], stated[key], stated.get("family", found.get("family"))):
                difference = _difference(name, key, found[key], stated[key], layer)
                yield f"{difference} That of {layer.source} is used."


def _same(key: str, a: Any, b: Any, family: str | None) -> bool:
    if a is None or b is None or key in ("kind", "ends_import"):
        return bool(a == b)
    if key == "wiki_unit":
        return unit_or_opaque(a, family) == unit_or_opaque(b, family)
    return set(a) == set(b)


def _difference(name: str, key: str, in_wiki: Any, stated: Any, layer: Layer) -> str:
    def said(value: Any) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        return (", ".join(value) if isinstance(value, tuple) else value) or "none"

    return (
        f"{name}: the layers disagree on {_WORDS[key]} "
        f"({WIKI}: {said(in_wiki)}; {layer.source}: {said(stated)})."
    )
