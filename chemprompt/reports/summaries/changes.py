"""A comparison of two prompts in words."""

from collections.abc import Container, Sequence

from chemprompt.reports.summaries.losses import MOST_NAMED, comparison_losses, moved_measure
from chemprompt.reports.summaries.run import difference_blocks, difference_sentence
from chemprompt.reports.tables import Block, Heading, Table, counted, figure
from metrics.scoring.changes import Changes, Move


def changes_summary(
    changes: Changes,
    models: Sequence[str | None],
    missing: Sequence[str] = (),
    critical: Container[str] = (),
) -> list[Block]:
    """`missing` are the papers without which the verdict is not final."""
    named = " against ".join(dict.fromkeys(model for model in reversed(models) if model))
    size = f"{counted(len(changes.publications), 'publication')}, {counted(changes.dois, 'DOI')}"
    measure = moved_measure(changes)
    return [
        *_moves("Publication", measure, changes.publications),
        *_moves("Column", measure, changes.columns),
        Heading(f"b against a{f', with {named}' if named else ''}: {size}"),
        *difference_blocks(changes, {"a": changes.a, "b": changes.b}),
        Heading(f"Verdict: {changes.verdict}{' (not final)' if missing else ''}"),
        not_final_sentence(missing) if missing else difference_sentence(changes, "b", "a"),
        *comparison_losses(changes, critical),
    ]


def not_final_sentence(missing: Sequence[str]) -> str:
    return (
        f"The verdict is not final: {counted(len(missing), 'paper')} went unscored "
        f"({listed(missing)}), and the rest may favour one side."
    )


def listed(names: Sequence[str]) -> str:
    more = f", and {len(names) - MOST_NAMED} more" if names[MOST_NAMED:] else ""
    return ", ".join(names[:MOST_NAMED]) + more


def _moves(noun: str, measure: str, moves: Sequence[Move]) -> list[Block]:
    rows = [
        (m.name, figure(m.a), figure(m.b), f"{m.difference:+.3f}") for m in moves if m.difference
    ]
    heading = Heading(f"{noun}s whose {measure} moved: {len(rows)} of {len(moves)}")
    return [heading, Table((noun, "a", "b", "Difference"), rows)] if rows else [heading]
