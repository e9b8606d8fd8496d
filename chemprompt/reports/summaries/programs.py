"""Context selection and routing in words."""

from chemprompt.reports.tables import Block, Heading, Table, counted, figure
from metrics.checks.routing import RoutingReport
from metrics.grounding.context import ContextFigures, ContextReport

CONTEXT_HEADER = ("Gold values", "Recall", "Anywhere", "Precision", "F1", "Tokens", "Rejected")


def program_blocks(context: ContextReport | None, routing: RoutingReport | None) -> list[Block]:
    return [*(_context(context) if context else ()), *(_routing(routing) if routing else ())]


def context_row(figures: ContextFigures) -> tuple[str, ...]:
    measures = (figures.recall, figures.recall_anywhere, figures.precision, figures.f1)
    shares = (figures.token_share, figures.rejection_rate)
    return (str(figures.gold_values), *map(figure, measures), *(f"{s:.0%}" for s in shares))


def _context(report: ContextReport) -> list[Block]:
    return [
        Heading(f"Context selection: {counted(len(report.publications), 'publication')}"),
        Table(CONTEXT_HEADER, [context_row(report)], text_columns=0),
        f"The selection keeps {report.recall:.1%} of the gold values that stand in the papers, in "
        f"about {report.tokens:,} of their {report.paper_tokens:,} tokens.",
    ]


def _routing(report: RoutingReport) -> list[Block]:
    rows = [
        ("Accepted from the cheap model", report.accepted),
        ("Escalated after a failed check", report.escalated),
        ("Audited against the strong model", report.audited),
        ("Sent straight to the strong model", report.distrusted),
    ]
    audit = "No answer was audited."
    if report.audited:
        stance = "is trusted" if report.trusted else "is no longer trusted"
        audit = (
            f"The models disagreed in {report.disagreements} of "
            f"{counted(report.audited, 'audit')}, so the cheap one {stance}."
        )
    cheap_calls = sum(len(d.calls) - (d.outcome != "accepted") for d in report.decisions)
    return [
        Heading(f"Routing from {report.cheap_model} to {report.strong_model}"),
        Table(("Decision", "Answers"), [(label, str(number)) for label, number in rows]),
        f"{audit} Routing saved {report.accepted} of {counted(len(report.decisions), 'call')} to "
        f"the strong model, and added {cheap_calls} to the cheap one.",
    ]
