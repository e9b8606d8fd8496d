"""Lays a topic's layers over each other, and remembers where each setting came from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any

from chembase.errors import InputError, did_you_mean
from chembase.limits import COLUMNS, MIXTURE_COLUMNS
from topics.defaults import default_attributes, default_sanity
from topics.layers import BUILT_IN, Layer, read_layer
from topics.profile import BOOKKEEPING, Column, Profile, Row, SanityRules, loose_name
from topics.stacking import unit_notes, with_wiki
from topics.units import FAMILY_UNITS, known_unit, parse_unit

_BUILTIN = Path(__file__).with_name("builtin")
DEFAULT = "default"
_GOLD_FILES = "gold files"


@dataclass(frozen=True)
class ResolvedProfile:
    """A profile, with the source of each of its settings."""

    profile: Profile
    sources: dict[str, str]
    """For each setting of the profile, the layer that gave it."""
    column_sources: dict[str, dict[str, str]]
    warnings: tuple[str, ...]
    notes: tuple[str, ...] = ()
    """Where layers differ without harm, and faults in the wiki's own schema."""

    @property
    def guesses_columns(self) -> bool:
        """Gold names only the columns that it fills, so the wiki's template may have more."""
        return self.sources["fields"] == _GOLD_FILES


def builtin_topics() -> list[str]:
    return sorted(path.stem for path in _BUILTIN.glob("*.json"))


def is_topic_name(name: str) -> bool:
    """Whether it names a folder below any that it is joined to. A wiki's title may hold a slash."""
    path = PureWindowsPath(name)  # It knows both separators, and drives.
    return bool(path.parts) and not path.anchor and all(p.strip(". ") for p in path.parts)


def check_topic_name(name: str) -> None:
    if not is_topic_name(name):
        raise InputError(
            f"{name} is a path, and not the name of a topic.",
            fix="Give the name alone. data= names the folder that holds the topic's folder.",
        )


def topic_layers(topic: str, folder: Path | None) -> list[Layer]:
    """The layers that exist for `topic`, weakest first."""
    layers = []
    if topic in builtin_topics():
        builtin = read_layer(_BUILTIN / f"{topic}.json", BUILT_IN)
        layers.append(replace(builtin, parameters=builtin.fields))
    if folder and (folder / "profile.json").exists():
        layers.append(read_layer(folder / "profile.json", "profile.json"))
    return layers


def resolve(topic: str, layers: Sequence[Layer], gold_rows: Sequence[Row] = ()) -> ResolvedProfile:
    """The profile that `layers` give, later ones winning. Gold supplies what they leave open."""
    settings: dict[str, Any] = {}
    sources: dict[str, str] = {}
    values = _values_by_column(gold_rows)
    names, sources["fields"] = [name for name, _ in values.values()], _GOLD_FILES
    for layer in layers:
        settings |= layer.settings
        sources |= dict.fromkeys(layer.settings, layer.source)
        if layer.fields:
            names, sources["fields"] = list(layer.fields), layer.source
    if sources["fields"] == _GOLD_FILES:
        described = {name: None for layer in layers for name in layer.columns}
        names += [name for name in described if loose_name(name) not in values]
    names = [name for name in names if name not in BOOKKEEPING]
    if not names:
        raise InputError(
            f"The topic {topic} has no columns.",
            fix="Add gold files with experiments, or list `fields` in its profile.json.",
        )
    COLUMNS.check(len(names), f"The topic {topic} ({sources['fields']})")
    for mixture in settings.get("mixtures", ()):
        MIXTURE_COLUMNS.check(len(mixture.members), f"The topic {topic} ({sources['mixtures']})")
    columns, column_sources = [], {}
    for name in names:
        column, column_sources[name] = _column(
            name, layers, values.get(loose_name(name), ("", []))[1]
        )
        columns.append(column)
    parameters = next((layer.parameters for layer in reversed(layers) if layer.parameters), ())
    settings["spare_columns"] = [_column(n, layers, ())[0] for n in parameters if n not in names]
    settings["sanity"] = default_sanity(columns)
    for layer in layers:
        stated = layer.settings.get("sanity", SanityRules())
        if layer.parameters:  # It has rules for columns that a later layer may have left out.
            kept = tuple(name for name in stated.non_negative if name in names)
            stated = stated.model_copy(update={"non_negative": kept})
        settings["sanity"] = _joined(settings["sanity"], stated)
    # A built-in mixture may name a column that profile.json has left out.
    settings["mixtures"] = tuple(
        m for m in settings.get("mixtures", ()) if {*m.members, m.ratio} - {None} <= set(names)
    )
    profile = Profile(topic=topic, columns=tuple(columns), **settings)
    warnings = [warning for layer in layers for warning in layer.warnings]
    warnings += _unknown_columns(profile, layers)
    notes = [note for c in columns for note in unit_notes(c, column_sources[c.name])]
    notes += [note for layer in layers for note in layer.notes]
    return ResolvedProfile(profile, sources, column_sources, tuple(warnings), tuple(notes))


def as_stored_by(wiki: Layer, profile: Profile) -> Profile:
    """A stored profile, with the columns and units that `wiki` has today."""
    columns = {c.name: c.model_dump(exclude={"name"}, exclude_none=True) for c in profile.columns}
    copy = Layer(BUILT_IN, tuple(columns), columns)
    return resolve(profile.topic, with_wiki(wiki, [copy])).profile


def _values_by_column(rows: Sequence[Row]) -> dict[str, tuple[str, list[str]]]:
    """By loose name: the column's first spelling, and its values."""
    found: dict[str, tuple[str, list[str]]] = {}
    for row in rows:
        for name, text in row.items():
            found.setdefault(loose_name(name), (name.strip(), []))[1].append(text)
    return found


def _column(
    name: str, layers: Sequence[Layer], values: Sequence[str]
) -> tuple[Column, dict[str, str]]:
    attributes: dict[str, Any] = {}
    sources: dict[str, str] = {}
    for layer in layers:
        for spelling, stated in layer.columns.items():
            if loose_name(spelling) == loose_name(name):
                attributes |= stated
                sources |= dict.fromkeys(stated, layer.source)
    defaults = default_attributes(Column(name=name, **attributes), set(attributes), values)
    column = Column(name=name, **attributes | defaults)
    _check(column)
    return column, sources | dict.fromkeys(defaults, DEFAULT)


def _check(column: Column) -> None:
    if any(mark in column.name for mark in ",[]\n"):
        raise InputError(
            f"The column name {column.name!r} holds a comma, a square bracket or a line break, "
            "which the wiki cannot read in a header.",
            fix="Rename the column. Its unit belongs under expectedUnits in profile.json.",
        )
    if column.other_units and not (column.unit and column.numeric):
        raise InputError(
            f"profile.json: {column.name} has other_units, but is no quantity with a unit.",
            fix="Give it a unit, which is that of its bare numbers.",
        )
    if column.unit == column.wiki_unit or not column.unit:
        return
    units = [parse_unit(text, column.family) for text in (column.unit, column.wiki_unit) if text]
    if column.family in FAMILY_UNITS:
        units.append(known_unit(FAMILY_UNITS[column.family]))
    if len({unit.dimension for unit in units if unit}) > 1:
        other = f"the wiki's {column.wiki_unit}" if column.wiki_unit else f"a {column.family}"
        raise InputError(
            f"profile.json: {column.name} is in {column.unit}, which does not convert to {other}.",
            fix="Correct the unit or its family.",
        )


def _joined(a: SanityRules, b: SanityRules) -> SanityRules:
    restated = [set(rule.fields) for rule in b.sum_at_most]
    return SanityRules(
        non_negative=tuple(dict.fromkeys(a.non_negative + b.non_negative)),
        positive=tuple(dict.fromkeys(a.positive + b.positive)),
        percentage=tuple(dict.fromkeys(a.percentage + b.percentage)),
        sum_at_most=tuple(r for r in a.sum_at_most if set(r.fields) not in restated)
        + b.sum_at_most,
    )


def _unknown_columns(profile: Profile, layers: Sequence[Layer]) -> list[str]:
    """Names in the strongest layer that are no column. It may drop a weaker one's on purpose."""
    if not layers or layers[-1].parameters:
        return []
    layer = layers[-1]
    sanity = layer.settings.get("sanity", SanityRules())
    named = [*layer.columns, *sanity.non_negative, *sanity.positive, *sanity.percentage]
    named += [name for rule in sanity.sum_at_most for name in rule.fields]
    named += [n for m in layer.settings.get("mixtures", ()) for n in (*m.members, m.ratio) if n]
    return [
        f"{layer.source} names {name}, which is no column. "
        f"{did_you_mean(name, profile.by_name)}".strip()
        for name in dict.fromkeys(named)
        if not profile.find_column(name)
    ]
