"""The columns of a profile that hold a binding constant, in any of its forms."""

from topics.profile import Profile, loose_name

BINDING_UNITS = {"ka": "M-1", "kd": "M", "logka": None, "deltag": "kJ/mol", "temperature": "K"}
"""For each role, the unit that the relations between them are written in."""


def tied_columns(profile: Profile) -> set[str]:
    """Those that give one result in several forms, each of which follows from any other."""
    return {name for role, name in binding_columns(profile).items() if role != "temperature"}


def binding_columns(profile: Profile) -> dict[str, str]:
    """The columns that the binding relations speak of, by their role."""
    roles = {
        loose_name(column.name).replace(" ", "").replace("δ", "delta"): column.name
        for column in profile.columns
    }
    return {role: name for role, name in roles.items() if role in BINDING_UNITS}
