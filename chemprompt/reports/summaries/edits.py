"""Why a prompt says what it says: the edits that a search measured, and its doubts of the gold."""

import textwrap

from chemprompt.reports.tables import Block, Heading, Table, figure, span
from optimizers.records import EditEffect, SearchOutcome

_FATES = ("kept", "pruned", "rejected")
_OPENING = 120


def edit_blocks(search: SearchOutcome, *, whole: bool) -> list[Block]:
    """Unless `whole`, only the kept edits, for a screen."""
    edits = sorted(search.edits, key=lambda e: (_FATES.index(e.fate), -(e.effect or 0)))
    listed = [edit for edit in edits if whole or edit.fate == "kept"]
    blocks: list[Block] = []
    if edits:
        kept = sum(edit.fate == "kept" for edit in edits)
        notes = [] if whole else ["summary.md lists them all."]
        if any(edit.effect is not None for edit in listed):
            notes.insert(0, "Effects are on the score, on the search's papers, drawn toward zero.")
        blocks += [Heading(f"Edits: {kept} of {len(edits)} kept"), *filter(None, [" ".join(notes)])]
    if listed and whole:
        header = (
            "Edit",
            "Suggested by",
            "Fate",
            "Effect",
            "95% interval",
            "On its columns",
            "Tokens",
        )
        blocks.append(Table(header, [_row(edit) for edit in listed], text_columns=3))
    elif listed:
        rows = [(_text(edit), figure(edit.effect, "+.3f")) for edit in listed]
        blocks.append(Table(("Edit", "Effect"), rows))
    if search.gold_doubts:
        blocks += [
            Heading("The gold may be wrong here, so this was not learnt"),
            *search.gold_doubts[: None if whole else 3],
            "`chemprompt gold check` looks for more.",
        ]
    return blocks


def _text(edit: EditEffect) -> str:
    """A rule is shown whole. Of examples and of a whole variant, the opening is enough."""
    text = f"{edit.kind}: {edit.text}"
    is_bulky = "example" in edit.kind or edit.kind == "your variant"
    return textwrap.shorten(text, _OPENING, placeholder=" …") if is_bulky else text


def _row(edit: EditEffect) -> tuple[str, ...]:
    return (
        _text(edit),
        edit.reason,
        f"{edit.fate}: {edit.why}",
        figure(edit.effect, "+.3f"),
        span(edit.interval, "+.3f") if edit.interval else "–",
        figure(edit.effect_on_columns, "+.2f"),
        f"{edit.tokens:+}",
    )
