"""Instruction variants and sets of examples that need no proposer."""

from collections.abc import Iterable, Sequence
from random import Random

from programs.page import Page, WorkedExample
from topics.numbers import format_number
from topics.profile import Column, Profile
from topics.units import known_unit, parse_unit, unit_or_opaque

# So that examples cannot crowd out the paper, or double the price of a call.
MAX_EXAMPLE_CHARS = 5000
_USUAL_UNITS = {
    "concentration": ("mM", "M", "µM", "nM"),
    "association": ("mM-1", "M-1"),
    "time": ("min", "h", "s", "d"),
    "frequency": ("h-1", "s-1", "min-1"),
    "energy_per_mol": ("kcal/mol", "kJ/mol"),
    "potential": ("mV", "V"),
    "current_density": ("A/cm²", "mA/cm²", "µA/cm²"),
    "power_density": ("mW/cm²", "W/cm²", "W/m²"),
    "volume": ("L", "mL", "µL"),
    "temperature": ("K", "°C"),
}


def instruction_variants(seed: Page, written: Sequence[str]) -> dict[str, Page]:
    """By a short description. The first is the seed."""
    profile = seed.profile
    rules = {
        "a rule on rows": [
            f"Give every {profile.row_meaning} its own row, also where one sentence or table lists "
            "several. Repeat the conditions that they share."
        ],
        "a rule on evidence": [
            "Fill a cell only with a value that the paper gives for that very experiment. "
            "An empty cell is better than a guess."
        ],
        "unit conversions": _conversions(profile.columns),
    }
    variants = {"the baseline's instructions": seed}
    for number, text in enumerate(written, 1):
        variants[f"your variant {number}"] = seed.with_instructions(text)
    for name, added in rules.items():
        if new := [rule for rule in added if rule not in seed.rules]:
            variants[name] = seed.edited(rules=(*seed.rules, *new))
    return variants


def other_units(column: Column) -> list[str]:
    """Those that papers print a column's values in, the most usual first."""
    asked = parse_unit(column.reply_unit or "", column.family)
    units = {text: parse_unit(text) for text in _USUAL_UNITS.get(column.family or "", ())}
    return [
        text
        for text, unit in units.items()
        if asked and unit and unit != asked and unit.dimension == asked.dimension
    ]


def conversion(unit: str, column: Column) -> str:
    value = 273.15 if unit == "K" else 0 if unit == "°C" else 1
    asked = unit_or_opaque(column.reply_unit or "", column.family)
    converted = float(f"{round(known_unit(unit).convert(value, asked), 12):.5g}")
    return f"{value:g} {unit} is {format_number(converted)} {column.reply_unit}"


def _conversions(columns: Iterable[Column]) -> list[str]:
    facts = [conversion(unit, column) for column in columns for unit in other_units(column)[:1]]
    return [f"Check every unit: {'; '.join(dict.fromkeys(facts))}."] if facts else []


def draw_examples(
    pool: Iterable[WorkedExample], profile: Profile, count: int, random: Random
) -> list[WorkedExample]:
    """Each next example shows most of what the earlier ones do not, so any prefix is a good set."""
    waiting = list(pool)
    random.shuffle(waiting)
    chosen: list[WorkedExample] = []
    shown: set[object] = set()
    room = MAX_EXAMPLE_CHARS

    def worth(example: WorkedExample) -> int:
        # After a long table, a small model goes on writing rows.
        return len(_features(example, profile) - shown) - max(len(example.rows) - 2, 0)

    while len(chosen) < count and (waiting := [e for e in waiting if len(e.excerpt) <= room]):
        if all(_features(example, profile) <= shown for example in waiting):
            shown = set()
        chosen.append(max(waiting, key=worth))
        waiting.remove(chosen[-1])
        shown |= _features(chosen[-1], profile)
        room -= len(chosen[-1].excerpt)
    return chosen


def _features(example: WorkedExample, profile: Profile) -> set[object]:
    """Which columns it fills, which allowed values it uses, and whether it has several rows."""
    cells = {
        (name, text if profile.by_name[name].allowed else None)
        for row in example.rows
        for name, text in row.items()
    }
    return {*cells, len(example.rows) > 1}
