"""A blind comparison's result in words."""

from collections.abc import Container, Sequence

from chemprompt.evaluation.blind.verdict import Balance, BlindResult, Estimate
from chemprompt.reports.summaries.changes import listed
from chemprompt.reports.tables import Block, Heading, Table, counted, span
from metrics.statistics.intervals import MIN_GROUPS, verdict_of


def result_blocks(result: BlindResult) -> list[Block]:
    title = Heading(f"b against a, blind, with {result.model}: {counted(result.papers, 'paper')}")
    left_out = [f"Left out: {name} ({why.rstrip('.')})." for name, why in result.unscored.items()]
    if result.verdict is None:
        return [title, *left_out, blind_sentence(result)]
    rows = [
        _row("Right cells a paper", result.right, "+.1f"),
        _row("Wrong cells a paper", result.wrong, "+.1f"),
        _row("Gain, if a's F1 is near 1", result.gain, "+.3f"),
        _row("Gain, if a's F1 is 0.5", result.gain_at_low_f1, "+.3f"),
    ]
    unsure = f", of which {result.unsure} were unsure and count for neither page"
    return [
        title,
        *left_out,
        f"It took {counted(result.questions, 'decision')}{unsure if result.unsure else ''}.",
        Table(("", "b minus a", "95% interval"), rows),
        Heading(f"Verdict: {result.verdict}"),
        blind_sentence(result),
    ]


def move_blocks(result: BlindResult) -> list[Block]:
    return [*_moves("Publication", result.publications), *_moves("Column", result.columns)]


def blind_sentence(result: BlindResult, second: str = "b", first: str = "a") -> str:
    if not (result.right and result.wrong and result.gain):
        return (
            f"{result.decided} of the {counted(result.questions, 'question')} are decided. The "
            "verdict comes with the last one, since stopping at a good moment would flatter a page."
        )
    cells = f"{result.right.mean:+.1f} right and {result.wrong.mean:+.1f} wrong cells a paper"
    if result.verdict != "no_evidence":
        claim = f"{second} is {result.verdict} than {first}"
        return f"On {result.dois} papers judged blind {claim}: it has {cells}."
    if not result.questions:
        return f"The tables of {second} and {first} agree in every cell."
    if (result.dois or 0) < MIN_GROUPS:
        return f"There is no evidence either way: a verdict needs {MIN_GROUPS} papers."
    doubt = "could be chance"
    if verdict_of(result.gain.interval) != "no_evidence":
        doubt = "may not change F1 the same way if a's F1 is low"
    return f"There is no evidence that {second} differs from {first}: {cells} {doubt}."


def blind_losses(result: BlindResult, critical: Container[str] = ()) -> list[str]:
    """The columns and papers in which b lost more right cells than wrong ones."""
    sentences = []
    for noun, balances, first in (
        ("columns", result.columns, critical),
        ("papers", result.publications, ()),
    ):
        lost = sorted((b for b in balances if b.net < 0), key=lambda b: b.name not in first)
        named = [
            f"{b.name} ({'critical, ' if b.name in first else ''}{b.right:+d} right, "
            f"{b.wrong:+d} wrong)"
            for b in lost
        ]
        if named:
            sentences.append(f"It is worse in these {noun}: {listed(named)}.")
    return sentences


def _row(label: str, estimate: Estimate | None, form: str) -> tuple[str, str, str]:
    assert estimate
    return (
        label,
        f"{estimate.mean:{form}}",
        span(estimate.interval, form) if estimate.interval else "–",
    )


def _moves(noun: str, balances: Sequence[Balance]) -> list[Block]:
    rows = [(b.name, f"{b.right:+d}", f"{b.wrong:+d}") for b in balances if b.right or b.wrong]
    heading = Heading(f"{noun}s in which b differs from a: {len(rows)}")
    return [heading, Table((noun, "Right cells", "Wrong cells"), rows)] if rows else []
