"""Holds a report against thresholds, for CI."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from metrics.matching.tables import Counts
from metrics.scoring.report import PublicationReport, ScoreReport

_ROUNDING = 1e-9


@dataclass(frozen=True)
class Thresholds:
    """The scores that a report must reach to pass the gate."""

    f1: float | None = None
    critical_f1: float | None = None
    exact: float | None = None
    reference: Sequence[PublicationReport] | None = None
    max_drop: float = 0.0


def gate_failures(report: ScoreReport, thresholds: Thresholds) -> Iterator[str]:
    # Or leaving out the hard papers would be a way to pass.
    for name, cause in report.unscored.items():
        yield f"{name} was not scored: {cause}"
    checks = [
        ("F1", report.f1, thresholds.f1),
        ("The share of publications without an error", report.exact_publications, thresholds.exact),
    ]
    checks += [
        (f"F1 of the critical column {column.name}", column.f1, thresholds.critical_f1)
        for column in report.columns
        if column.critical
    ]
    for label, value, least in checks:
        if least is not None and value < least - _ROUNDING:
            yield f"{label} is {value:.4g}, below {least:g}"
    if thresholds.critical_f1 is not None and report.critical_f1 is None:
        yield "No critical column has a cell to check"
    if thresholds.reference is not None:
        yield from _against_reference(report, thresholds.reference, thresholds.max_drop)


def _against_reference(
    report: ScoreReport, reference: Sequence[PublicationReport], max_drop: float
) -> Iterator[str]:
    names = {publication.id for publication in reference}
    if absent := sorted(names - {publication.id for publication in report.publications}):
        yield f"The stored result has publications that were not scored now: {', '.join(absent)}"
        return
    before, now = _f1(reference), _f1(p for p in report.publications if p.id in names)
    if now < before - max_drop - _ROUNDING:
        yield f"F1 on the {len(names)} stored publications fell from {before:.4g} to {now:.4g}"


def _f1(publications: Iterable[PublicationReport]) -> float:
    counts = (Counts(p.true_positives, p.gold_cells, p.extracted_cells) for p in publications)
    return sum(counts, Counts()).f1
