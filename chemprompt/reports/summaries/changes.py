"""A comparison of two prompts in words."""

from collections.abc import Sequence

from chemprompt.reports.summaries.run import difference_blocks, difference_sentence
from chemprompt.reports.tables import Block, Heading, Table, counted, figure
from metrics.scoring.changes import Changes, Move


def changes_summary(changes: Changes, models: Sequence[str | None]) -> list[Block]:
    named = " against ".join(dict.fromkeys(model for model in reversed(models) if model))
    size = f"{counted(len(changes.publications), 'publication')}, {counted(changes.dois, 'DOI')}"
    measure = "F1" if changes.a.stored_f1 is None else "stored F1"
    return [
        *_moves("Publication", measure, changes.publications),
        *_moves("Column", measure, changes.columns),
        Heading(f"b against a{f', with {named}' if named else ''}: {size}"),
        *difference_blocks(changes, {"a": changes.a, "b": changes.b}),
        Heading(f"Verdict: {changes.verdict}"),
        difference_sentence(changes, "b", "a"),
    ]


def _moves(noun: str, measure: str, moves: Sequence[Move]) -> list[Block]:
    rows = [
        (m.name, figure(m.a), figure(m.b), f"{m.difference:+.3f}") for m in moves if m.difference
    ]
    heading = Heading(f"{noun}s whose {measure} moved: {len(rows)} of {len(moves)}")
    return [heading, Table((noun, "a", "b", "Difference"), rows)] if rows else [heading]
