"""Instruction variants and sets of examples that need no proposer."""

from collections.abc import Iterable, Sequence
from random import Random

from programs.page import Page, WorkedExample
from topics.numbers import format_number
from topics.profile import Column, Profile
from topics.units import parse_unit

# So that examples cannot crowd out the paper, or double the price of a call.
_MAX_EXAMPLE_CHARS = 5000
_OTHER_USUAL_UNITS = {
    "concentration": ("mM", "M"),
    "association": ("mM-1", "M-1"),
    "time": ("min", "h"),
    "frequency": ("h-1", "s-1"),
    "energy_per_mol": ("kcal/mol", "kJ/mol"),
    "potential": ("mV", "V"),
    "current_density": ("A/cm²", "mA/cm²"),
    "power_density": ("mW/cm²", "W/cm²"),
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
    variants = {"the seed's instructions": seed}
    for number, text in enumerate(written, 1):
        variants[f"your variant {number}"] = seed.with_instructions(text)
    for name, added in rules.items():
        if new := [rule for rule in added if rule not in seed.rules]:
            variants[name] = seed.edited(rules=(*seed.rules, *new))
    return variants


def _conversions(columns: Iterable[Column]) -> list[str]:
    facts = []
    for column in columns:
        asked = parse_unit(column.reply_unit or "", column.family)
        for spelling in _OTHER_USUAL_UNITS.get(column.family or "", ()):
            other = parse_unit(spelling)
            if asked and other and other != asked and other.dimension == asked.dimension:
                value = 300 if column.family == "temperature" else 1
                converted = format_number(float(f"{other.convert(value, asked):.4g}"))
                facts.append(f"{value} {spelling} is {converted} {column.reply_unit}")
                break
    return [f"Check every unit: {'; '.join(dict.fromkeys(facts))}."] if facts else []


def draw_examples(
    pool: Iterable[WorkedExample], profile: Profile, count: int, random: Random
) -> list[WorkedExample]:
    """Each next example shows most of what the earlier ones do not, so any prefix is a good set."""
    waiting = list(pool)
    random.shuffle(waiting)
    chosen: list[WorkedExample] = []
    shown: set[object] = set()
    room = _MAX_EXAMPLE_CHARS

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
