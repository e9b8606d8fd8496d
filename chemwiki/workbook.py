"""An investigation as the sheet that the wiki's spreadsheet import takes."""

from collections.abc import Mapping, Sequence

from chemwiki.publication import parameter_text
from topics.profile import Profile

SHEET = "ChemWiki"
"""The import prefers a sheet of this name."""
_BOOKKEEPING = {"details": "Details", "include": "Included"}
_TICKS = {"Yes": "true", "No": "false"}


def investigation_sheet(rows: Sequence[Mapping[str, str]], profile: Profile) -> list[list[str]]:
    """The header and a line for each row, as in the wiki's own export.

    The import pastes each cell into a template call, so cells are wikitext. A molecule gets no
    `_molfile` column: beside one, its name would be searched as a part of all others.
    """
    names = [name for name in (*profile.by_name, *_BOOKKEEPING) if any(name in r for r in rows)]

    def cell(name: str, text: str) -> str:
        return _TICKS[text] if name == "include" else parameter_text(name, text, profile)

    return [
        [_heading(name, profile) for name in names],
        *([cell(name, row.get(name, "")) for name in names] for row in rows),
    ]


def _heading(name: str, profile: Profile) -> str:
    """Such as `Catalyst concentration [µM] <cat conc>`."""
    if name not in profile.by_name:
        return f"{_BOOKKEEPING[name]} <{name}>"
    column, context = profile.by_name[name], name.partition("__")[2]
    label = column.wiki_property or name
    if context and column.wiki_property:
        label = f"{label.removesuffix(' at')}({context})"
    return f"{label} [{column.reply_unit}] <{name}>" if column.reply_unit else f"{label} <{name}>"
