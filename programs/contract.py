"""The part of a page that is generated from the profile, and that no search may change."""

from collections.abc import Iterable

from programs.rows import descriptions, row_model
from topics.profile import TABLE_SECTION, Profile

HEADING = "[REPLY FORMAT]"


def contract(profile: Profile, *, structured: bool = False) -> str:
    """The reply format, from the row model. It has no blank line: a reader finds its end by one."""
    columns = descriptions(row_model(profile))
    lines = [HEADING, *(_json_form(profile) if structured else _wiki_form(profile, columns))]
    lines.append(f"Write one row for each {profile.row_meaning}. The columns are:")
    lines += [f"- {name}: {description}" for name, description in columns.items()]
    if any(column.numeric for column in profile.columns):
        lines.append("Convert each number to its column's unit and write it without the unit.")
    if not structured and (guard := plain_numbers_only(profile)):
        lines.append(guard)
    lines.append("Leave a cell empty if the paper does not give it. Never put a comma in a cell.")
    return "\n".join(" ".join(line.split()) for line in lines)


def plain_numbers_only(profile: Profile) -> str:
    """The rule that keeps a reply from ending the import. Empty if no column can end it."""
    if not (names := [column.name for column in profile.columns if column.ends_import]):
        return ""
    return (
        f"A cell of {', '.join(names)} holds one plain number or nothing at all. Use e for a power "
        'of ten and a hyphen for minus. Never write "not reported", a lone dash, a unit, a range '
        "or ± there: the import of the whole paper would fail."
    )


def header(profile: Profile) -> str:
    return ",".join(profile.by_name)


def _wiki_form(profile: Profile, columns: Iterable[str]) -> list[str]:
    lines = []
    if profile.required_sections:
        lines.append("Reply in MediaWiki markup, with these sections in this order:")
    for name in profile.required_sections:
        lines.append(f"== {name} ==")
        if note := profile.section_notes.get(name, "the table" if name == TABLE_SECTION else ""):
            lines.append(f"Give {note}.")
    return [
        *lines,
        "The table is one block of CSV that opens with ```csv and closes with ```. Its header is:",
        ",".join(columns),
    ]


def _json_form(profile: Profile) -> list[str]:
    lines = ['Reply with one JSON object. Its "experiments" is the list of rows.']
    if profile.prose_sections:
        lines.append('Its "sections" holds this prose, in MediaWiki markup:')
    for name in profile.prose_sections:
        lines.append(f"- {name}: {profile.section_notes.get(name, 'a paragraph')}")
    return lines
