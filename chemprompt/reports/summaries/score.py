"""A score report in words."""

from chemprompt.reports.tables import Block, Heading, Table, Verbatim, counted, figure, span
from goldsets.gold import DRAFT_CAVEAT
from metrics.checks.results import shown
from metrics.measures import MEASURES
from metrics.scoring.report import Miss, PublicationReport, ScoreReport, Tally
from metrics.statistics.intervals import MIN_GROUPS

_MEASURES = {
    "stored_f1": "Stored F1, after the wiki's import",
    "precision": "Precision",
    "recall": "Recall",
    "mean_f1": "F1, mean over publications",
    "f1_by_column": "F1 with Ka, Kd and log Ka kept apart",
    "f1_related": "F1 if Ka, Kd and log Ka answer each other (related=true)",
    "f1_before_names": "F1 before name resolution",
    "row_f1": "F1 of rows found at all",
    "critical_f1": "F1 of critical columns",
    "exact_publications": "Publications without an error",
    "exact_rows": "Rows without an error",
    **{name: measure.label for name, measure in MEASURES.items()},
    "groundedness": "Values found in the paper",
    "confidence": "Critic's confidence",
    "f1_per_ktoken": "F1 per 1k tokens",
    "score": "Score (the objective)",
}
_TALLY = ("Matches", "Gold", "Extracted", "Precision", "Recall", "F1")
_HEADROOMS = 5


def score_summary(report: ScoreReport, misses: int) -> list[Block]:
    """The details come first, so that the totals are what stays on the screen."""
    papers = sorted(report.publications, key=lambda each: (_counted_f1(each), each.id))
    columns = [
        (f"{c.name} *" if c.critical else c.name, *_tally(c), f"+{c.headroom:.3f}")
        for c in report.columns
    ]
    marked = ", * critical" if any(column.critical for column in report.columns) else ""
    blocks: list[Block] = [
        Heading("Publications, worst first"),
        _publications(papers),
        *_misses(papers, misses),
        Heading(f"Columns, worst first{marked}"),
        Table(("Column", *_TALLY, "Headroom"), columns),
    ]
    by_class = [each for each in report.headroom if not each.column]
    by_column = [each for each in report.headroom if each.column]
    if largest := by_class[:_HEADROOMS] + by_column[:_HEADROOMS]:
        rows = [(h.error, h.column or "(all)", str(h.cells), f"+{h.gain:.3f}") for h in largest]
        measure = "F1" if report.stored_f1 is None else "stored F1"
        blocks.append(Heading(f"Headroom: how far {measure} would rise if only these were mended"))
        blocks.append(Table(("Error", "Column", "Cells", "F1"), rows, text_columns=2))
    if report.wiki_faults:
        blocks.append(Heading("The wiki's own faults, which stored F1 does not count"))
        blocks += [
            f"{f.column}, {counted(f.cells, 'cell')}: {f.reason}." for f in report.wiki_faults
        ]
    if report.alias_suggestions:
        pairs = [
            (shown(s.gold), shown(s.extracted), str(s.cells)) for s in report.alias_suggestions
        ]
        blocks.append(Heading("Similar names. Add to aliases.json only those that are one thing"))
        blocks.append(Table(("Gold", "Extracted", "Cells"), pairs[:_HEADROOMS], text_columns=2))
    return blocks + _totals(report)


def _counted_f1(paper: PublicationReport) -> float:
    return paper.f1 if paper.stored_f1 is None else paper.stored_f1


def _publications(papers: list[PublicationReport]) -> Table:
    if all(paper.stored_f1 is None for paper in papers):
        return Table(("Publication", *_TALLY), [(_name(each), *_tally(each)) for each in papers])
    rows = [(_name(each), *_tally(each), figure(each.stored_f1)) for each in papers]
    return Table(("Publication", *_TALLY, "Stored F1"), rows)


def _totals(report: ScoreReport) -> list[Block]:
    size = len({paper.id for paper in report.publications})
    rows = [("F1", figure(report.f1))]
    if size >= MIN_GROUPS and report.f1_interval != (0.0, 1.0):
        rows.append(("  95% interval", span(report.f1_interval)))
    rows += [
        (label, figure(value))
        for name, label in _MEASURES.items()
        if (value := getattr(report, name)) is not None
    ]
    if report.ended_imports:
        rows.append(("Replies that end the import", str(report.ended_imports)))
    if report.flagged_rows is not None:
        rows.append(("Flagged rows", str(report.flagged_rows)))
    if report.input_tokens is not None:
        tokens = f"{report.input_tokens:,.0f} in, {figure(report.output_tokens, ',.0f')} out"
        rows.append(("Tokens a publication", tokens))
    source = f" with {report.model}" if report.model else ""
    blocks: list[Block] = [
        Heading(f"{report.topic}{source}: {counted(size, 'publication')}"),
        Table(("Measure", "Value"), rows),
    ]
    blocks += [warning for warning in report.warnings if warning.startswith(DRAFT_CAVEAT)]
    if noise := report.noise:
        blocks.append(
            f"Noise over {len(noise.f1_by_repeat)} repeats: F1 from {min(noise.f1_by_repeat):.3f} "
            f"to {max(noise.f1_by_repeat):.3f}, with a standard deviation of {noise.f1_sd:.3f}. "
            f"For one publication that is {noise.median_publication_sd:.3f} at the median, and "
            f"{noise.worst_publication_sd:.3f} at worst ({noise.worst_publication}). "
            f"{noise.replies_without_rows:.0%} of the replies had no readable row."
        )
    if report.unresolved_molecules:
        blocks.append(
            f"Not counted: {counted(report.unresolved_molecules, 'gold cell')} with a Molecule "
            "page whose names are not known. Supply them with molecules= (docs/scoring.md)."
        )
    if report.unscored:
        blocks.append(f"Not scored: {counted(len(report.unscored), 'publication')}.")
        names_by_cause: dict[str, list[str]] = {}
        for name, cause in report.unscored.items():
            names_by_cause.setdefault(cause, []).append(name)
        blocks += [f"  {', '.join(names)}: {cause}" for cause, names in names_by_cause.items()]
    if report.gate_failures is not None:
        blocks.append(f"Gate: {'failed' if report.gate_failures else 'passed'}.")
    return blocks


def _misses(papers: list[PublicationReport], limit: int) -> list[Block]:
    by_paper = [(paper, [*paper.problems, *_lines(paper.misses)]) for paper in papers]
    total = sum(len(lines) for _, lines in by_paper)
    if not total or not limit:
        return []
    text, room = [], limit
    for paper, lines in by_paper:
        if lines and room > 0:
            text += [_name(paper), *(f"  {line}" for line in lines[:room])]
            room -= len(lines)
    blocks: list[Block] = [Heading("Misses, and problems of form"), Verbatim("\n".join(text))]
    if total > limit:
        blocks.append(f"{total - limit} more. misses={total} shows all, as does --json.")
    return blocks


def _lines(misses: list[Miss]) -> list[str]:
    """One for each cell, but only one for a row that has no partner."""
    by_row: dict[tuple[int | None, int | None], list[Miss]] = {}
    for miss in misses:
        by_row.setdefault((miss.gold_row, miss.extracted_row), []).append(miss)
    lines = []
    for (gold_row, extracted_row), own in by_row.items():
        row = shown(", ".join(f"{m.column}={m.expected or m.got}" for m in own), 110)
        if gold_row is None:
            lines.append(f"expected no further row, got {row}: {own[0].reason}")
        elif extracted_row is None:
            lines.append(f"row {gold_row + 1}: expected {row}, got nothing: {own[0].reason}")
        else:
            lines += [
                f"row {gold_row + 1}, {m.column}: expected {_cell(m.expected)}, "
                f"got {_cell(m.got)}: {m.reason}"
                for m in own
            ]
    return lines


def _cell(text: str) -> str:
    return shown(text) if text else "nothing"


def _name(paper: PublicationReport) -> str:
    return f"{paper.id} (sample {paper.sample + 1})" if paper.sample else paper.id


def _tally(tally: Tally) -> tuple[str, ...]:
    counts = (tally.true_positives, tally.gold_cells, tally.extracted_cells)
    return (*map(str, counts), *map(figure, (tally.precision, tally.recall, tally.f1)))
